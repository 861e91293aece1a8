/* Apply an unwind rule to a frame with all its registers.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _RULE_STEP_H
#define _RULE_STEP_H 1

#include "process/process-rule.h"
#include "walk/frame-state.h"

/* Make STATE its caller's by RULE, which is a RULE_STEP of a file loaded with
   BIAS.  STATE changes only if the result is STEP_OK.  */
extern enum step_result __libdwfl_rule_step (const struct dwfl_rule *rule,
					     Dwarf_Addr bias,
					     const struct step_memory *memory,
					     struct frame_state *state)
    internal_function;

/* Return the bias that RULE, the one for STATE, may need.  */
static inline Dwarf_Addr
rule_bias (const struct dwfl_tracked *tracked, const struct dwfl_rule *rule,
	   const struct frame_state *state)
{
  const struct dwfl_mapping *mapping
      = (rule->section == NULL
	     ? NULL
	     : map_find (tracked, state->pc - !state->activation));
  return mapping != NULL ? mapping->bias : 0;
}

static inline const struct dwfl_rule *
state_rule (struct dwfl_tracked *tracked, Ebl *ebl,
	    const struct frame_state *state)
{
  return __libdwfl_rule (tracked, ebl, state->pc,
			 frame_lookup (state->activation));
}

#endif /* rule-step.h */
