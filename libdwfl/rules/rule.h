/* How to get from a frame to its caller, as that is kept.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _RULE_H
#define _RULE_H 1

#include "eblframerule.h"
#include "rules/rule-packed.h"
#include "util/chain-table.h"

enum rule_kind
{
  RULE_STEP,	  /* The registers below lead to the caller.  */
  RULE_OUTERMOST, /* There is no caller.  */
  RULE_UNKNOWN,	  /* Nothing is known; a frame pointer may yet help.  */
  RULE_DEAD_END,  /* The CFI is there, and does not say.  */
  RULE_NOT_CODE,  /* Nothing can run at this address.  */

  /* These come from the map of a process, not from a file.  */
  RULE_MISSING_FILE,
  RULE_UNMAPPED, /* Nothing executable is mapped there.  */
  RULE_UNLISTED, /* No module is there, but generated code may be.  */

  /* The answers to LOOKUP_CALL, besides RULE_NOT_CODE.  The offset in PC, if
     not 0, leads to the callee's __libdwfl_go_switch_site.  */
  RULE_NO_CALL,
  RULE_CALLS_CFI,   /* A direct call of a function that has CFI.  */
  RULE_CALLS_OTHER, /* Any other call.  */

  /* An answer to LOOKUP_RETIRED: add the offsets in PC and CFA to the frame's
     pc and sp, and they belong together.  Its others are those of the map, and
     RULE_DEAD_END.  */
  RULE_ADJUST,
};

/* Where a frame is, if its function has changed stacks since it was called.
   For all but SWITCH_BY_REGISTER the rule is a RULE_DEAD_END, and its CFA and
   PC hold once the frame is found.  */
enum stack_switch
{
  SWITCH_NONE,
  SWITCH_BY_REGISTER, /* The rule says so itself.  */
  SWITCH_GOROUTINE,   /* At the stack pointer that the goroutine has saved.  */
  SWITCH_MORESTACK,   /* Gone, but the goroutine has saved its caller.  */
  SWITCH_CALLBACK,    /* On the thread's own stack, where C has called Go.  */
};

/* An Ebl_Frame_Rule as it is kept.  A file has few that differ, and each is
   kept once.  None ever changes.  */
struct dwfl_rule
{
  struct chain_link link;
  /* The section that holds its expressions.  */
  const unsigned char *section;
  uint32_t section_size;
  uint32_t packed;
  uint8_t kind;
  uint8_t source; /* A Dwfl_Unwound_Source: DWFL_UNWOUND_EBL if from code.  */
  bool signal;
  /* The frame's pc is where it will start, and not a return address.  */
  bool entered;
  /* A new thread, to which the last system call has given 0, runs here too. It
     has a stack of its own, and no caller.  */
  bool after_clone;
  /* Where the rule fails, the frame pointer would mislead.  */
  bool final;
  /* The return address has a pointer authentication code.  */
  bool signed_pc;
  /* The frame pointer is at this frame's record, whatever CFA is based on.  */
  bool has_record;
  uint8_t stack_switch;
  uint8_t nregs;
  Ebl_Reg_Rule cfa;
  Ebl_Reg_Rule pc;
  /* In a literal rule, the registers that keep their values.  */
  uint64_t same[EBL_PERF_MAX_REGS / 64];
  Ebl_Reg_Rule regs[];
};

static inline bool
rule_is_from_cfi (const struct dwfl_rule *rule)
{
  return (rule->source == DWFL_UNWOUND_EH_CFI
	  || rule->source == DWFL_UNWOUND_DWARF_CFI);
}

/* What is asked of an address.  */
enum rule_lookup
{
  LOOKUP_RETIRED = 0,	 /* What the instruction there has done to sp.  */
  LOOKUP_RETURN = 1,	 /* The rule of the call that returns there.  */
  LOOKUP_ACTIVATION = 2, /* The rule of a frame that was interrupted there.  */
  LOOKUP_CALL = 3,	 /* What kind of call returns there.  */
  /* What to add to sp, to get the frame pointer before the instruction that
     holds the address.  It is answered like LOOKUP_RETIRED, but not cached. */
  LOOKUP_FRAME_POINTER = 4,
};

/* Return the address of the code that LOOKUP for ADDR is about.  A call can be
   the last instruction of its function, or of its mapping.  */
static inline GElf_Addr
lookup_address (GElf_Addr addr, enum rule_lookup lookup)
{
  return addr - (lookup == LOOKUP_RETURN || lookup == LOOKUP_CALL);
}

static inline enum rule_lookup
frame_lookup (bool activation)
{
  return activation ? LOOKUP_ACTIVATION : LOOKUP_RETURN;
}

/* A rule with room for any number of registers.  */
union rule_buffer
{
  struct dwfl_rule rule;
  char room[sizeof (struct dwfl_rule)
	    + EBL_RULE_MAX_REGS * sizeof (Ebl_Reg_Rule)];
};

#endif /* rule.h */
