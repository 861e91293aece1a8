/* Step a frame of an ordinary Dwfl by a cached row of CFI.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CLASSIC_STEP_H
#define _CLASSIC_STEP_H 1

#include "libeblP.h"
#include "rules/classic-rules.h"

/* All this makes the same callbacks in the same order, and leaves the same
   error, as frame_unwind.c.  It is inline since calls would be most of its
   cost.  */

static inline bool
is_set (const Dwfl_Frame *frame, unsigned int regno)
{
  return (frame->regs_set[regno / 64] >> regno % 64) & 1;
}

/* Whether PROCESS's frames can be stepped by literal rules at all.  */
static inline bool
takes_literal_rules (const Dwfl_Process *process)
{
  return process->ebl->dwarf_to_regno == NULL
	 && process->callbacks->memory_read != NULL;
}

static inline bool
can_step (const Dwfl_Frame *frame, const struct dwfl_rule *rule)
{
  return rule != NULL && rule->kind != RULE_UNKNOWN
	 && is_set (frame, rule->cfa.base);
}

/* Return the module that dwfl_addrmodule would, or NULL to leave it to that.
 */
static inline Dwfl_Module *
quick_module (Dwfl *dwfl, Dwarf_Addr addr)
{
  const GElf_Addr *starts = dwfl->lookup_addr;
  size_t count = dwfl->lookup_elts;
  if (unlikely (dwfl->lookup_module == NULL || count == 0
		|| !dwfl->lookup_sorted))
    return NULL;

  size_t i = __atomic_load_n (&dwfl->lookup_hint, __ATOMIC_RELAXED);
  if (unlikely (i >= count - 1 || addr < starts[i] || addr >= starts[i + 1]))
    {
      for (i = 0; count > 1; count -= count / 2)
	i += starts[i + count / 2] <= addr ? count / 2 : 0;
      if (addr < starts[i])
	return NULL;
      __atomic_store_n (&dwfl->lookup_hint, i, __ATOMIC_RELAXED);
    }
  return dwfl->lookup_module[i];
}

/* Return the rule for FRAME if that is known to be in .eh_frame, or NULL.  */
static inline __attribute__ ((always_inline)) const struct dwfl_rule *
quick_rule (const Dwfl_Frame *frame)
{
  const Dwfl_Process *process = frame->thread->process;
  Dwarf_Addr pc = frame->pc - !(frame->initial_frame || frame->signal_frame);
  if (unlikely (process->dwfl->tracked != NULL
		|| process->ebl->normalize_pc != NULL
		|| !takes_literal_rules (process)))
    return NULL;

  const Dwfl_Module *mod = quick_module (process->dwfl, pc);
  const struct dwfl_rule *rule
      = (mod != NULL ? known_classic_rule (
	     mod, CACHED_EH_FRAME, process->ebl->machine, pc - mod->main_bias)
		     : NULL);
  return can_step (frame, rule) ? rule : NULL;
}

/* Give CALLER its pc from the register that RULE has the return address in. */
static inline void
set_caller_pc (Dwfl_Frame *caller, const struct dwfl_rule *rule,
	       const Ebl *ebl)
{
  caller->pc_state = DWFL_FRAME_STATE_PC_UNDEFINED;
  if (unlikely (!is_set (caller, rule->pc.regno)))
    {
      if (rule->kind != RULE_OUTERMOST)
	__libdwfl_seterrno (DWFL_E_REGISTER_VAL_UNKNOWN);
      return;
    }

  Dwarf_Addr *ra = &caller->regs[rule->pc.regno];
  if (unlikely (ebl->func_addr_mask != 0))
    *ra &= ebl->func_addr_mask;
  if (unlikely (rule->signed_pc))
    *ra &= ~caller->thread->aarch64.pauth_insn_mask;
  caller->pc = *ra + ebl->ra_offset;
  if (likely (*ra != 0))
    caller->pc_state = DWFL_FRAME_STATE_PC_SET;
}

/* Take the registers below END out of LOST, and set the error if there are
 * any.  */
static inline void
report_lost (uint64_t lost[2], unsigned int end)
{
  if (likely ((lost[0] | lost[1]) == 0))
    return;

  uint64_t low = end < 64 ? lost[0] & ((UINT64_C (1) << end) - 1) : lost[0];
  uint64_t high = end < 64    ? 0
		  : end < 128 ? lost[1] & ((UINT64_C (1) << (end - 64)) - 1)
			      : lost[1];
  lost[0] &= ~low;
  lost[1] &= ~high;
  if ((low | high) != 0)
    __libdwfl_seterrno (DWFL_E_REGISTER_VAL_UNKNOWN);
}

/* Turn FRAME into its caller by RULE.  */
static inline __attribute__ ((always_inline)) void
step_in_place (Dwfl_Frame *frame, const struct dwfl_rule *rule)
{
  const Dwfl_Process *process = frame->thread->process;
  const Dwarf_Word mask
      = process->ebl->class == ELFCLASS32 ? UINT32_MAX : UINT64_MAX;
  const Dwarf_Addr cfa = frame->regs[rule->cfa.base] + rule->cfa.offset;

  /* These should keep their values, but have none.  */
  uint64_t lost[2] = { rule->same[0] & ~frame->regs_set[0],
		       rule->same[1] & ~frame->regs_set[1] };

  frame->regs_set[0] &= rule->same[0];
  frame->regs_set[1] &= rule->same[1];

  for (const Ebl_Reg_Rule *reg = rule->regs, *end = reg + rule->nregs;
       reg < end; reg++)
    {
      report_lost (lost, reg->regno);
      Dwarf_Word val = cfa + reg->offset;
      if (reg->how == EBL_RULE_CFA
	  || likely (process->callbacks->memory_read (process->dwfl, val, &val,
						      process->callbacks_arg)))
	{
	  frame->regs[reg->regno] = val & mask;
	  frame->regs_set[reg->regno / 64] |= UINT64_C (1) << reg->regno % 64;
	}
    }
  report_lost (lost, EBL_PERF_MAX_REGS);

  frame->initial_frame = false;
  frame->signal_frame = rule->signal;
  set_caller_pc (frame, rule, process->ebl);
}

#endif /* classic-step.h */
