/* The hooks in the base's unwinder.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process/core-memory.h"
#include "walk/classic-step.h"
#include "walk/tracked-unwind.h"

bool internal_function
__libdwfl_tracked_unwind (Dwfl_Frame *frame, bool *has_cfi)
{
  return __libdwfl_tracked_step (frame, has_cfi);
}

const struct dwfl_rule *internal_function
__libdwfl_cached_rule (const Dwfl_Frame *frame, Dwfl_Module *mod,
		       Dwarf_CFI *cfi, Dwarf_Addr pc)
{
  return __libdwfl_classic_step_rule (frame, mod, cfi, pc);
}

void internal_function
__libdwfl_cached_step (Dwfl_Frame *frame, const struct dwfl_rule *rule)
{
  __libdwfl_classic_step (frame, rule);
}

bool internal_function
__libdwfl_cached_core_read (Dwfl *dwfl, Elf *core, struct core_window *window,
			    Dwarf_Addr addr, Dwarf_Word *result)
{
  return __libdwfl_core_word (dwfl, core, window, addr, result);
}
