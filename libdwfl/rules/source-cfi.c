/* Unwind rules from .eh_frame and .debug_frame.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "rules/rule-source.h"

/* The epilogue of a function that enters a handler is shorter than this.  */
#define EPILOGUE_SIZE 64

/* The CFI of _start may deny a caller only after its first instruction.  */
static bool
starts_program (struct rule_compiler *c, GElf_Addr pc,
		const struct cfi_row *row)
{
  struct cfi_row last;
  return (pc == c->mod->shared->ehdr.e_entry
	  && find_row (c, row->function_end - 1, false, &last)
	  && last.rule.outermost);
}

/* Only a function that can return to an exception's handler saves register 0,
   in which it passes the exception.  */
static bool
saves_first_register (const Ebl_Frame_Rule *rule)
{
  return !rule->signal && rule->nregs > 0 && rule->regs[0].regno == 0;
}

static bool
enters_handler (struct rule_compiler *c, GElf_Addr pc, bool activation,
		const struct cfi_row *row)
{
  /* In its epilogue, the register may have been restored.  */
  struct cfi_row earlier;
  return ((saves_first_register (&row->rule)
	   || (activation && pc - row->function_start >= EPILOGUE_SIZE
	       && find_row (c, pc - EPILOGUE_SIZE, false, &earlier)
	       && earlier.usable && saves_first_register (&earlier.rule)))
	  && c->arch->code_reader->enters_handler (&c->code.code, pc));
}

static bool
from_cfi (struct rule_compiler *c, Dwfl_Unwound_Source source, GElf_Addr pc,
	  bool activation)
{
  struct cfi_row row;
  if (!find_row_in (c, source, pc - !activation, activation, &row))
    return false;

  Ebl_Frame_Rule read;
  if (!activation && row.function_end == pc && !row.rule.signal
      && __libdwfl_is_coroutine_base (c, pc))
    set_outermost (c, true);
  else if (activation && starts_program (c, pc, &row))
    set_outermost (c, false);
  else if (row.usable && row.rule.signal && row.rule.nregs < 4
	   && c->arch->code_reader->frame_rule (&c->code.code, pc, activation,
						&read)
	   && read.signal)
    /* Such CFI leads to a frame record, and skips who was interrupted.  */
    __libdwfl_set_rule (c, &read, DWFL_UNWOUND_EBL);
  else if (row.usable && !enters_handler (c, pc, activation, &row))
    {
      __libdwfl_set_rule (c, &row.rule, source);
      if (!row.rule.outermost && has_expression (&row.rule))
	{
	  c->rule->section = row.section;
	  c->rule->section_size = MIN (row.section_size, (size_t) INT32_MAX);
	}
    }
  else
    c->rule->kind = RULE_DEAD_END;
  return true;
}

bool
__libdwfl_eh_frame_source (struct rule_compiler *c, GElf_Addr pc,
			   bool activation)
{
  return from_cfi (c, DWFL_UNWOUND_EH_CFI, pc, activation);
}

bool
__libdwfl_debug_frame_source (struct rule_compiler *c, GElf_Addr pc,
			      bool activation)
{
  return from_cfi (c, DWFL_UNWOUND_DWARF_CFI, pc, activation);
}
