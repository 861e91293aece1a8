/* What the sources of unwind rules have in common.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _RULE_SOURCE_H
#define _RULE_SOURCE_H 1

#include "files/file-code.h"
#include "rules/cfi-row.h"
#include "rules/rule.h"

/* A rule in the making.  The lock of MOD's file is held.  Generated code has
   no MOD, and no file in CODE.  */
struct rule_compiler
{
  /* First, as its callbacks get its address.  All errors are gathered in it,
     since the back end cannot pass them on.  */
  struct file_code code;
  Dwfl_Module *mod;
  Ebl *ebl;
  const Ebl_Perf_Arch *arch;
  struct dwfl_rule *rule; /* Zeroed, with room for any number of registers.  */
};

/* A source answers for the frame at PC, an address in the file that is a
   return address unless ACTIVATION.  It sets C->rule and returns true, or else
   leaves PC to the next source in the table in rule-compile.c.  */
typedef bool rule_source (struct rule_compiler *c, GElf_Addr pc,
			  bool activation);

/* Return RULE packed, or 0 if it does not fit.  */
extern uint32_t __libdwfl_pack_rule (const Ebl_Perf_Arch *arch,
				     const struct dwfl_rule *rule)
    internal_function;

/* Make C's rule FROM, which came from SOURCE.  One from code is not packed. */
extern void __libdwfl_set_rule (struct rule_compiler *c,
				const Ebl_Frame_Rule *from,
				Dwfl_Unwound_Source source) internal_function;

/* Make C's rule that of a frame with no caller.  See struct dwfl_rule for
   ENTERED.  */
static inline void
set_outermost (struct rule_compiler *c, bool entered)
{
  c->rule->kind = RULE_OUTERMOST;
  c->rule->entered = entered;
  c->rule->packed = entered ? 0 : PACKED_OUTERMOST;
}

static inline bool
has_expression (const Ebl_Frame_Rule *rule)
{
  bool found
      = rule->cfa.how >= EBL_RULE_AT_EXPR || rule->pc.how >= EBL_RULE_AT_EXPR;
  for (size_t i = 0; i < rule->nregs; i++)
    found |= rule->regs[i].how >= EBL_RULE_AT_EXPR;
  return found;
}

/* Look up ADDR in the CFI from SOURCE.  */
static inline bool
find_row_in (struct rule_compiler *c, Dwfl_Unwound_Source source,
	     GElf_Addr addr, bool activation, struct cfi_row *row)
{
  Dwfl_Error error
      = __libdwfl_cfi_row (c->mod, source, c->ebl, addr, activation, row);
  if (error != DWFL_E_NOERROR)
    c->code.error = error;
  return error == DWFL_E_NOERROR && row->source != DWFL_UNWOUND_NONE;
}

/* Look up ADDR in whatever CFI there is.  */
static inline bool
find_row (struct rule_compiler *c, GElf_Addr addr, bool activation,
	  struct cfi_row *row)
{
  return (
      find_row_in (c, DWFL_UNWOUND_EH_CFI, addr, activation, row)
      || (c->code.error == DWFL_E_NOERROR
	  && find_row_in (c, DWFL_UNWOUND_DWARF_CFI, addr, activation, row)));
}

/* makecontext, and coroutine libraries like it, make a function "return" to
   the start of one that never called it, and that has no caller itself.
   Whether the return address ADDR is such a start.  */
extern bool __libdwfl_is_coroutine_base (struct rule_compiler *c,
					 GElf_Addr addr) internal_function;

/* If the function at START is of Go's runtime, and has just one call of a
   function that switches stacks, return where that returns to.  Otherwise
   return 0.  */
extern GElf_Addr __libdwfl_go_switch_site (struct rule_compiler *c,
					   GElf_Addr start) internal_function;

/* Make C's rule the answer to LOOKUP_RETIRED for PC.  */
extern void __libdwfl_compile_retired (struct rule_compiler *c, GElf_Addr pc)
    internal_function;

extern rule_source __libdwfl_go_source attribute_hidden;
extern rule_source __libdwfl_eh_frame_source attribute_hidden;
extern rule_source __libdwfl_debug_frame_source attribute_hidden;
extern rule_source __libdwfl_code_source attribute_hidden;

#endif /* rule-source.h */
