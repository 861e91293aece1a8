/* The unwind rules of a shared file, cached by address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _RULE_CACHE_H
#define _RULE_CACHE_H 1

#include "process-map.h"
#include "eblframerule.h"
#include "rule-packed.h"
#include "rule-spans.h"
#include "rule-table.h"

enum rule_kind
{
  RULE_STEP,	  /* The registers below lead to the caller.  */
  RULE_OUTERMOST, /* There is no caller.  */
  RULE_UNKNOWN,	  /* Nothing is known; a frame pointer may yet help.  */
  RULE_DEAD_END,  /* The CFI is there, and does not say.  */
  RULE_NOT_CODE,  /* Nothing can run at this address.  */

  /* These come from the map of a process, not from a file.  */
  RULE_MISSING_FILE,
  RULE_UNMAPPED,

  /* The answers to LOOKUP_CALL, besides RULE_NOT_CODE.  */
  RULE_NO_CALL,
  RULE_CALLS_CFI,   /* A direct call of a function that has CFI.  */
  RULE_CALLS_OTHER, /* Any other call.  */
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
  Ebl_Reg_Rule cfa;
  Ebl_Reg_Rule pc;
  uint32_t nregs;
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
  LOOKUP_RETURN = 1,	 /* The rule of the call that returns there.  */
  LOOKUP_ACTIVATION = 2, /* The rule of a frame that was interrupted there.  */
  LOOKUP_CALL = 3,	 /* What kind of call returns there.  */
};

static inline enum rule_lookup
frame_lookup (bool activation)
{
  return activation ? LOOKUP_ACTIVATION : LOOKUP_RETURN;
}

/* Addresses up to this far into a file are cached.  */
#define RULE_MAX_OFFSET (UINT32_MAX >> 2)

static inline uint32_t
rule_key (GElf_Addr offset, enum rule_lookup lookup)
{
  return (uint32_t) offset << 2 | lookup;
}

/* rule-cache.c */

/* Answer LOOKUP for ADDR in TRACKED's process, whose samples EBL reads.  This
   can change the map.  Returns NULL with the error set if memory or
   descriptors are lacking.  */
extern const struct dwfl_rule *__libdwfl_rule (struct dwfl_tracked *tracked,
					       Ebl *ebl, Dwarf_Addr addr,
					       enum rule_lookup lookup)
    internal_function;

/* Likewise, but return just the packed rule, and note the file's tables of
   those in the mapping.  If that is 0, *RULEP is the whole rule, or NULL.  */
extern uint32_t __libdwfl_packed_rule (struct dwfl_tracked *tracked, Ebl *ebl,
				       Dwarf_Addr addr, bool activation,
				       const struct dwfl_rule **rulep)
    internal_function;

/* rule-compile.c */

/* A rule with room for any number of registers.  */
union rule_buffer
{
  struct dwfl_rule rule;
  char room[sizeof (struct dwfl_rule)
	    + EBL_RULE_MAX_REGS * sizeof (Ebl_Reg_Rule)];
};

/* With the lock of MOD's file held, answer LOOKUP for ADDR in that file.  */
extern Dwfl_Error
__libdwfl_compile_rule (Dwfl_Module *mod, Ebl *ebl, GElf_Addr addr,
			enum rule_lookup lookup, union rule_buffer *buffer)
    internal_function;

#endif /* rule-cache.h */
