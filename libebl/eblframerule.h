/* How to get from one frame to its caller, whatever that was learnt from.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _EBLFRAMERULE_H
#define _EBLFRAMERULE_H 1

#include <stdbool.h>
#include <stdint.h>

/* Registers go by their DWARF numbers.  R is a register of the frame being
   left, and [X] the word at address X.  */
typedef enum
{
  EBL_RULE_UNKNOWN, /* The value is lost.  */
  EBL_RULE_AT_CFA,  /* [CFA + offset] */
  EBL_RULE_CFA,	    /* CFA + offset */
  EBL_RULE_AT_REG,  /* [R(base) + offset] */
  EBL_RULE_REG,	    /* R(base) + offset */
  EBL_RULE_AT_EXPR, /* [E], E being a DWARF expression.  */
  EBL_RULE_EXPR,    /* E */
} Ebl_Rule_How;

typedef struct
{
  uint8_t regno; /* The caller's register that this gives.  */
  uint8_t how;	 /* An Ebl_Rule_How.  */
  uint16_t base;
  int32_t offset; /* For an expression, where it is in its section.  */
} Ebl_Reg_Rule;

/* The most registers that one rule can describe.  */
#define EBL_RULE_MAX_REGS 48

typedef struct
{
  Ebl_Reg_Rule cfa; /* By EBL_RULE_REG, EBL_RULE_AT_REG or EBL_RULE_EXPR.  */
  Ebl_Reg_Rule pc;  /* The return address.  */
  bool outermost;   /* There is no caller, and nothing else here is set.  */
  bool signal;	    /* The caller was interrupted at PC, and made no call.  */
  /* Without an entry in REGS, the caller's stack pointer is the CFA, its
     callee-saved registers are this frame's, and the others are lost.  */
  uint8_t nregs;
  Ebl_Reg_Rule regs[EBL_RULE_MAX_REGS];
} Ebl_Frame_Rule;

#endif /* eblframerule.h */
