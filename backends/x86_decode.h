/* Splitting x86 instructions into their fields.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _X86_DECODE_H
#define _X86_DECODE_H 1

#include "code_insn.h"

#define X86_MAX_LENGTH 15

/* Registers as instructions number them.  */
enum
{
  X86_AX,
  X86_CX,
  X86_DX,
  X86_BX,
  X86_SP,
  X86_BP,
  X86_SI,
  X86_DI,
  X86_R11 = 11,
  X86_NONE = 16,
  X86_IP,
};

typedef struct
{
  uint8_t length;
  uint8_t map; /* 0, or 1 after 0f, 2 after 0f 38, 3 after 0f 3a, etc.  */
  uint8_t opcode;
  uint8_t rex;	  /* Its low bits are also set from a VEX prefix.  */
  uint8_t repeat; /* 0, 0xf2 or 0xf3, likewise.  */
  bool vex;	  /* VEX, EVEX or XOP.  */
  bool operand16;
  bool odd_address; /* It has an fs, gs or address size prefix.  */
  bool memory;	    /* The r/m operand is BASE + INDEX * scale + DISP.  */
  uint8_t reg;
  uint8_t base; /* Unless MEMORY, the register that is the r/m operand.  */
  uint8_t index;
  uint8_t vvvv;
  int32_t disp;
  int64_t imm;
} X86_Insn;

/* Decode the instruction that starts the SIZE BYTES.  Return false if it is
   cut short or invalid.  */
extern bool x86_decode (const uint8_t *bytes, size_t size, bool is64,
			X86_Insn *insn) attribute_hidden;

/* Return a mask of the general registers that INSN changes, apart from what
   pushing and popping does.  Set *STORES if it changes its r/m operand.  */
extern uint32_t x86_written (const X86_Insn *insn, bool *stores)
    attribute_hidden;

/* Find the rule at PC if its function is plainly one with a frame record.  */
extern bool x86_64_record_rule (const Ebl_Code *code, GElf_Addr pc,
				bool activation, Ebl_Frame_Rule *rule)
    attribute_hidden;

/* The lift of both x86 machines.  */
extern void x86_lift (Code_Text *text, GElf_Addr addr, Code_Insn *insn)
    attribute_hidden;

#endif /* x86_decode.h */
