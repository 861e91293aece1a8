/* Registers and stack slots in terms of an earlier point in the code.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CODE_STATE_H
#define _CODE_STATE_H 1

#include "code_insn.h"

/* R and [X] are a register and a word of memory where the walk began.  */
typedef enum
{
  VALUE_UNKNOWN,
  VALUE_CONST,	/* offset */
  VALUE_REG,	/* R(base) + offset */
  VALUE_MEMORY, /* [R(base) + offset] + addend */
} Code_Value_Kind;

/* The members that a kind does not use are zero.  */
typedef struct
{
  uint8_t kind;
  uint8_t base;
  int16_t addend;
  int32_t offset;
} Code_Value;

#define CODE_SLOTS 20

typedef struct
{
  Code_Value regs[CODE_REGS + 1];
  /* The registers whose first value was stored: [1] at an address that
     derives from the first stack pointer, [0] at any other.  */
  uint32_t spilled[2];
  uint8_t nslots;
  struct
  {
    Code_Value address;
    Code_Value value;
  } slots[CODE_SLOTS];
} Code_State;

/* What a path has found out about the caller.  */
typedef struct
{
  Code_Value cfa;
  Code_Value pc;
  Code_Value regs[CODE_REGS]; /* Only the callee-saved ones.  */
} Code_Caller;

static inline bool
code_same_value (Code_Value a, Code_Value b)
{
  return (a.kind == b.kind && a.base == b.base && a.addend == b.addend
	  && a.offset == b.offset);
}

/* Whether the offsets of A and B tell how far apart they are.  */
static inline bool
code_comparable (Code_Value a, Code_Value b)
{
  return a.kind == VALUE_REG && b.kind == VALUE_REG && a.base == b.base;
}

extern Code_Value code_value_add (Code_Value value, int64_t amount)
    attribute_hidden;

extern void code_state_init (Code_State *state) attribute_hidden;

extern void code_state_clobber (Code_State *state, uint32_t regs)
    attribute_hidden;

/* Do INSN's operations.  Return false if STATE cannot hold the result.  */
extern bool code_state_step (const Code_Machine *machine, Code_State *state,
			     const Code_Insn *insn) attribute_hidden;

/* Find the caller of a frame that is in STATE where RULE holds.  Return
   false if it is unknown or on another stack.  */
extern bool code_state_caller (const Code_Machine *machine,
			       const Code_State *state,
			       const Ebl_Frame_Rule *rule, Code_Caller *caller)
    attribute_hidden;

/* The same for a STATE that began at the entry of the function, and in terms
   of the registers as they are now.  */
extern bool code_state_entry_caller (const Code_Machine *machine,
				     const Code_State *state,
				     Code_Caller *caller) attribute_hidden;

extern void code_caller_rule (const Code_Machine *machine,
			      const Code_Caller *caller, Ebl_Frame_Rule *rule)
    attribute_hidden;

#endif /* code_state.h */
