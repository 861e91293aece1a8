/* The hooks in the base's unwinder.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

/* After libebl.h, this would define Ebl again.  */
#include "libeblP.h"

#include "cfi.h"
#include "process/core-memory.h"
#include "walk/classic-step.h"
#include "walk/tracked-unwind.h"

bool internal_function
__libdwfl_tracked_unwind (Dwfl_Frame *frame, bool *has_cfi)
{
  return __libdwfl_tracked_step (frame, has_cfi);
}

const struct dwfl_rule *internal_function
__libdwfl_known_rule (const Dwfl_Frame *frame)
{
  return quick_rule (frame);
}

const struct dwfl_rule *internal_function
__libdwfl_cached_rule (const Dwfl_Frame *frame, Dwfl_Module *mod,
		       Dwarf_CFI *cfi, Dwarf_Addr pc)
{
  const Dwfl_Process *process = frame->thread->process;
  if (process->ebl->machine != cfi->e_machine
      || !takes_literal_rules (process))
    return NULL;

  const struct dwfl_rule *rule
      = __libdwfl_classic_rule (mod, cfi, pc, process->ebl->frame_nregs);
  return can_step (frame, rule) ? rule : NULL;
}

void internal_function
__libdwfl_cached_step (Dwfl_Frame *frame, const struct dwfl_rule *rule)
{
  Dwfl_Frame *caller = frame->unwound;
  memcpy (caller->regs_set, frame->regs_set, sizeof frame->regs_set);
  memcpy (caller->regs, frame->regs,
	  frame->thread->process->ebl->frame_nregs * sizeof *frame->regs);
  step_in_place (caller, rule);
}

bool internal_function
__libdwfl_become_caller (Dwfl_Frame *frame)
{
  const struct dwfl_rule *rule
      = frame->unwound == NULL ? quick_rule (frame) : NULL;
  if (rule == NULL)
    return false;
  step_in_place (frame, rule);
  frame->unwound_source = DWFL_UNWOUND_EH_CFI;
  return true;
}

bool internal_function
__libdwfl_set_registers (Dwfl_Frame *frame, int first, unsigned int count,
			 const Dwarf_Word *regs)
{
  const Ebl *ebl = frame->thread->process->ebl;
  if (first != 0 || count >= 64 || count > ebl->frame_nregs
      || ebl->dwarf_to_regno != NULL || ebl->class == ELFCLASS32
      || !__libdwfl_caching_allowed ())
    return false;
  memcpy (frame->regs, regs, count * sizeof *regs);
  frame->regs_set[0] |= (UINT64_C (1) << count) - 1;
  return true;
}

void internal_function
__libdwfl_segments_made (Dwfl *dwfl)
{
  /* Modules that overlap can leave them out of order.  */
  dwfl->lookup_sorted = true;
  for (size_t i = 1; i < dwfl->lookup_elts; i++)
    dwfl->lookup_sorted &= dwfl->lookup_addr[i - 1] <= dwfl->lookup_addr[i];
}

bool internal_function
__libdwfl_cached_core_read (Dwfl *dwfl, Elf *core, struct core_window *window,
			    Dwarf_Addr addr, Dwarf_Word *result)
{
  return __libdwfl_core_word (dwfl, core, window, addr, result);
}
