/* Apply an unwind rule to a frame with all its registers.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "walk/cfi-expression.h"
#include "walk/rule-step.h"

struct step
{
  const struct dwfl_rule *rule;
  Dwarf_Addr bias;
  const struct step_memory *memory;
  const struct frame_state *state;
};

/* CFA is NULL for the rule that gives it.  */
static inline enum step_result
evaluate (const struct step *step, Ebl_Reg_Rule reg, const Dwarf_Addr *cfa,
	  Dwarf_Word *val)
{
  enum step_result result = STEP_OK;
  switch (reg.how)
    {
    case EBL_RULE_AT_CFA:
    case EBL_RULE_CFA:
      if (cfa == NULL)
	return STEP_INVALID;
      *val = *cfa + reg.offset;
      break;
    case EBL_RULE_AT_REG:
    case EBL_RULE_REG:
      if (!state_get (step->state, reg.base, val))
	return STEP_UNKNOWN_REG;
      *val += reg.offset;
      break;
    case EBL_RULE_AT_EXPR:
    case EBL_RULE_EXPR:
      result = __libdwfl_cfi_expression (step->rule, reg.offset, step->bias,
					 step->memory, step->state, cfa, val);
      break;
    default:
      return STEP_UNKNOWN_REG;
    }

  if (result == STEP_OK
      && (reg.how == EBL_RULE_AT_CFA || reg.how == EBL_RULE_AT_REG
	  || reg.how == EBL_RULE_AT_EXPR))
    result = step_read (step->memory, *val, val);
  *val &= word_mask (step->memory->arch);
  return result;
}

/* Without the stack pointer, a frame can still be found by its frame record,
   if it has one: the frame pointer then points to that.  */
static enum step_result
cfa_from_record (const struct step *step, Dwarf_Addr *cfa)
{
  const Ebl_Perf_Arch *arch = step->memory->arch;
  const struct dwfl_rule *rule = step->rule;
  for (const Ebl_Reg_Rule *reg = rule->regs; reg < rule->regs + rule->nregs;
       reg++)
    if (reg->regno == arch->fp && reg->how == EBL_RULE_AT_CFA
	&& rule->pc.how == EBL_RULE_AT_CFA
	&& (int64_t) rule->pc.offset - reg->offset == arch->word_size
	&& state_get (step->state, arch->fp, cfa))
      {
	*cfa -= reg->offset;
	return STEP_OK;
      }
  return STEP_UNKNOWN_REG;
}

/* Whether a register whose slot is below the sampled stack pointer has been
   popped from it.  That is so in a function with a frame pointer, which makes
   room before it saves anything.  In others cfi-row.c has decided.  */
static bool
is_popped (const struct step *step)
{
  const Ebl_Perf_Arch *arch = step->memory->arch;
  const Ebl_Reg_Rule *cfa = &step->rule->cfa;
  return (step->state->activation
	  && step->state->regs[arch->sp] == step->memory->base
	  && (cfa->how != EBL_RULE_REG || cfa->base != arch->sp));
}

enum step_result internal_function
__libdwfl_rule_step (const struct dwfl_rule *rule, Dwarf_Addr bias,
		     const struct step_memory *memory,
		     struct frame_state *state)
{
  const Ebl_Perf_Arch *arch = memory->arch;
  const struct step step = { rule, bias, memory, state };
  Dwarf_Addr cfa = 0, pc = 0;
  enum step_result result = (state->sp_inexact
				     && (rule->cfa.how != EBL_RULE_REG
					 || rule->cfa.base == arch->sp)
				 ? cfa_from_record (&step, &cfa)
				 : evaluate (&step, rule->cfa, NULL, &cfa));
  if (result != STEP_OK)
    return result;

  /* Any call since would have overwritten the link register.  */
  if (rule->pc.how == EBL_RULE_REG && rule->pc.base == arch->ra
      && !state->activation)
    return STEP_UNKNOWN_REG;
  result = evaluate (&step, rule->pc, &cfa, &pc);
  if (result != STEP_OK)
    return result;
  pc &= arch->pc_mask;
  if (pc == 0 && !rule->signal)
    return STEP_END;

  Dwarf_Word values[EBL_RULE_MAX_REGS];
  uint64_t lost = 0;
  for (size_t i = 0; i < rule->nregs; i++)
    {
      values[i] = 0;
      result = evaluate (&step, rule->regs[i], &cfa, &values[i]);
      if (result == STEP_BELOW_COPY && is_popped (&step)
	  && state_get (state, rule->regs[i].regno, &values[i]))
	result = STEP_OK;
      if (result != STEP_OK && rule->regs[i].regno == arch->sp)
	return result;
      lost |= (uint64_t) (result != STEP_OK) << i;
    }

  for (size_t i = 0; i < EBL_PERF_MAX_REGS / 64; i++)
    state->known[i] &= arch->callee_saved[i];
  state_set (state, arch->sp, cfa);
  if (!rule->signal || !arch->link_register)
    state_set (state, arch->ra, pc);
  for (size_t i = 0; i < rule->nregs; i++)
    {
      unsigned int regno = rule->regs[i].regno % EBL_PERF_MAX_REGS;
      state_set (state, regno, values[i]);
      state->known[regno / 64] &= ~(((lost >> i) & 1) << regno % 64);
    }

  state->pc = pc;
  state->activation = rule->signal;
  state->sp_inexact = false;
  return STEP_OK;
}
