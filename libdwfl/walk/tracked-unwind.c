/* Let dwfl_thread_getframes step by a tracker's rules.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "walk/rule-step.h"
#include "walk/tracked-unwind.h"

static Dwfl_Frame *
new_frame (Dwfl_Frame *callee, size_t nregs, Dwfl_Unwound_Source source)
{
  Dwfl_Frame *frame = malloc (sizeof *frame + nregs * sizeof *frame->regs);
  if (frame == NULL)
    __libdwfl_seterrno (DWFL_E_NOMEM);
  else
    *frame = (Dwfl_Frame){ .thread = callee->thread,
			   .pc_state = DWFL_FRAME_STATE_PC_UNDEFINED,
			   .unwound_source = source };
  return frame;
}

bool internal_function
__libdwfl_tracked_step (Dwfl_Frame *frame, bool *has_cfi)
{
  Dwfl_Process *process = frame->thread->process;
  struct dwfl_tracked *tracked = process->dwfl->tracked;
  const struct step_memory memory
      = { .arch = ebl_perf_arch (process->ebl), .process = process };
  if (tracked->own_tracker || memory.arch == NULL
      || process->callbacks->memory_read == NULL
      || (ebl_get_elfclass (process->ebl) == ELFCLASS32)
	     != (memory.arch->word_size == 4))
    return false;

  struct frame_state state;
  state.pc = frame->pc;
  state.activation = frame->initial_frame || frame->signal_frame;
  state.sp_inexact = false;
  const struct dwfl_rule *rule = state_rule (tracked, process->ebl, &state);
  if (rule == NULL)
    return true;

  /* Without CFI this goes on as on any Dwfl, but spares it the search.  */
  if (!rule_is_from_cfi (rule))
    {
      *has_cfi = !(rule->kind == RULE_UNKNOWN || rule->kind == RULE_STEP
		   || (rule->kind == RULE_OUTERMOST && !rule->entered));
      return false;
    }

  size_t nregs = ebl_frame_nregs (process->ebl);
  memcpy (state.known, frame->regs_set, sizeof state.known);
  memcpy (state.regs, frame->regs, nregs * sizeof *state.regs);
  Dwfl_Frame *caller = frame->unwound = new_frame (frame, nregs, rule->source);

  /* There, too, a return address that cannot be had ends the stack.  */
  if (caller != NULL && rule->kind == RULE_STEP
      && __libdwfl_rule_step (rule, rule_bias (tracked, rule, &state), &memory,
			      &state)
	     == STEP_OK)
    {
      caller->pc = state.pc;
      caller->pc_state = DWFL_FRAME_STATE_PC_SET;
      caller->signal_frame = rule->signal;
      memcpy (caller->regs_set, state.known, sizeof state.known);
      memcpy (caller->regs, state.regs, nregs * sizeof *state.regs);
    }
  return true;
}
