/* The uncommon paths of a walk through a perf sample.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "util/errors.h"
#include "walk/frame-guess.h"
#include "walk/sample-walk.h"

bool internal_function
__libdwfl_walk_catch_up (struct sample_walk *walk, size_t depth)
{
  struct frame_state *state = &walk->state;
  if (!walk->has_state)
    {
      const struct sample_format *format = &walk->tracked->format;
      ebl_perf_sample_registers (walk->ebl, walk->regs, format->regs_mask,
				 state->regs, state->known);
      state->pc = walk->regs[format->layout.pc] & word_mask (format->arch);
      state->activation = true;
      walk->state_depth = 0;
      walk->has_state = true;
    }

  /* These steps have all been taken before, by packed rules.  */
  for (; walk->state_depth < depth; walk->state_depth++)
    {
      const struct dwfl_rule *rule
	  = state_rule (walk->tracked, walk->ebl, state);
      if (rule == NULL)
	return false;
      if (rule->kind != RULE_STEP
	  || __libdwfl_rule_step (rule, rule_bias (walk->tracked, rule, state),
				  &walk->memory, state)
		 != STEP_OK)
	return tracker_result (DWFL_E_BAD_FRAME) == 0;
    }
  return true;
}

Dwfl_Stop_Reason internal_function
__libdwfl_walk_admit (struct sample_walk *walk, const struct dwfl_rule *rule,
		      size_t depth)
{
  if (depth > 0
      && (rule->kind == RULE_NOT_CODE || rule->kind == RULE_UNMAPPED))
    return DWFL_STOP_BAD_FRAME;
  if (depth == 0 || rule->kind != RULE_UNLISTED)
    return WALK_ON;

  /* Modules do not say where generated code is.  Believe in it if its frame
     pointer leads on.  */
  if (!__libdwfl_walk_catch_up (walk, depth))
    return DWFL_STOP_ERROR;
  struct frame_state trial = walk->state;
  return __libdwfl_guess_step (walk, &trial);
}

bool internal_function
__libdwfl_walk_may_return (struct sample_walk *walk, Dwarf_Addr pc,
			   uint32_t *packed)
{
  const struct dwfl_rule *whole;
  if (*packed == 0)
    *packed
	= __libdwfl_packed_rule (walk->tracked, walk->ebl, pc, false, &whole);
  return ((*packed & PACKED_FROM_CODE) != 0
	  || (pc != 0 && __libdwfl_check_return (walk, pc) == WALK_ON));
}

/* /proc gives only the sp and pc of a blocked thread.  If RULE needs the frame
   pointer and no callee has saved that, work it out, and return true.  */
static bool
supply_fp (struct sample_walk *walk, const struct dwfl_rule *rule)
{
  struct frame_state *state = &walk->state;
  const Ebl_Perf_Arch *arch = walk->memory.arch;
  Dwarf_Word fp;
  if (walk->tracked->format.layout.fp >= 0 || rule->cfa.how != EBL_RULE_REG
      || rule->cfa.base != arch->fp || state_get (state, arch->fp, &fp))
    return false;
  const struct dwfl_rule *found
      = __libdwfl_rule (walk->tracked, walk->ebl,
			state->pc - !state->activation, LOOKUP_FRAME_POINTER);
  if (found == NULL || found->kind != RULE_ADJUST)
    return false;
  state_set (state, arch->fp, state->regs[arch->sp] + found->cfa.offset);
  return true;
}

static Dwfl_Stop_Reason
step_by_rule (struct sample_walk *walk, const struct dwfl_rule *rule)
{
  struct frame_state *state = &walk->state;
  const struct step_memory *memory = &walk->memory;
  const Dwarf_Addr pc = state->pc, sp = state->regs[memory->arch->sp];
  const bool activation = state->activation;
  const bool guessed = (supply_fp (walk, rule) || state->sp_inexact
			|| rule->source == DWFL_UNWOUND_EBL);

  /* After a signal handler on a stack of its own, the rest is not in the copy,
     whichever side of that it lies on.  */
  switch (__libdwfl_rule_step (rule, rule_bias (walk->tracked, rule, state),
			       memory, state))
    {
    case STEP_OK:
      break;
    case STEP_END:
      return guessed ? DWFL_STOP_NO_UNWIND_INFO : DWFL_STOP_COMPLETE;
    case STEP_PAST_COPY:
      return DWFL_STOP_TRUNCATED;
    case STEP_BELOW_COPY:
      return sp < memory->base ? DWFL_STOP_TRUNCATED : DWFL_STOP_BAD_FRAME;
    case STEP_UNKNOWN_REG:
      return DWFL_STOP_NO_UNWIND_INFO;
    default:
      return DWFL_STOP_BAD_FRAME;
    }

  /* Each step must go up the stack, so no walk can loop.  The exceptions
     cannot repeat: a leaf with no frame, and leaving the copy for another
     stack.  */
  Dwarf_Addr new_sp = state->regs[memory->arch->sp];
  if (!(new_sp > sp
	|| (new_sp == sp && activation && !rule->signal && state->pc != pc)
	|| (new_sp < memory->base && sp >= memory->base
	    && (rule->signal || rule->cfa.base != memory->arch->sp))))
    return DWFL_STOP_BAD_FRAME;
  if (sp < memory->base && new_sp >= memory->base)
    return DWFL_STOP_BAD_FRAME;

  return (guessed && !rule->signal ? __libdwfl_check_return (walk, state->pc)
				   : WALK_ON);
}

Dwfl_Stop_Reason internal_function
__libdwfl_walk_step (struct sample_walk *walk, const struct dwfl_rule *rule,
		     size_t depth)
{
  switch (rule->kind)
    {
    case RULE_OUTERMOST:
      return DWFL_STOP_COMPLETE;
    case RULE_MISSING_FILE:
      return DWFL_STOP_MISSING_FILE;
    case RULE_UNLISTED:
    case RULE_STEP:
    case RULE_UNKNOWN:
      break;
    default:
      return DWFL_STOP_NO_UNWIND_INFO;
    }

  if (!__libdwfl_walk_catch_up (walk, depth))
    return DWFL_STOP_ERROR;
  if (rule->after_clone)
    {
      Dwarf_Word result;
      if (!state_get (&walk->state, walk->memory.arch->result, &result))
	return DWFL_STOP_NO_UNWIND_INFO;
      if (result == 0)
	return DWFL_STOP_COMPLETE;
    }

  walk->state_depth++;
  if (rule->kind != RULE_STEP)
    return __libdwfl_guess_step (walk, &walk->state);
  if (rule->source != DWFL_UNWOUND_EBL || rule->final)
    return step_by_rule (walk, rule);

  /* A rule read from code is off where callees pop their arguments, as in
     language runtimes.  Those keep frame pointers.  */
  const struct frame_state before = walk->state;
  Dwfl_Stop_Reason stop = step_by_rule (walk, rule);
  if (rule->stack_switch != SWITCH_NONE && stop > DWFL_STOP_COMPLETE
      && stop != WALK_ON)
    return DWFL_STOP_NO_UNWIND_INFO;
  if (stop != DWFL_STOP_NO_UNWIND_INFO)
    return stop;
  walk->state = before;
  return __libdwfl_guess_step (walk, &walk->state);
}

void internal_function
__libdwfl_walk_end (struct sample_walk *walk, Dwfl_Stop_Reason reason)
{
  static const Dwfl_Error errors[DWFL_STOP_CALLBACK + 1] = {
    [DWFL_STOP_TRUNCATED] = DWFL_E_STACK_TRUNCATED,
    [DWFL_STOP_NO_UNWIND_INFO] = DWFL_E_NO_UNWIND_INFO,
    [DWFL_STOP_MISSING_FILE] = DWFL_E_MISSING_FILE,
    [DWFL_STOP_BAD_FRAME] = DWFL_E_BAD_FRAME,
    [DWFL_STOP_TOO_DEEP] = DWFL_E_TOO_DEEP,
  };
  walk->tracked->stop = reason;
  tracker_result (errors[reason]);
}
