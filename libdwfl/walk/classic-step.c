/* Step a frame of an ordinary Dwfl by a cached row of CFI.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "cfi.h"
#include "libeblP.h"
#include "rules/classic-rules.h"
#include "walk/classic-step.h"

static inline bool
is_set (const Dwfl_Frame *frame, unsigned int regno)
{
  return (frame->regs_set[regno / 64] >> regno % 64) & 1;
}

const struct dwfl_rule *internal_function
__libdwfl_classic_step_rule (const Dwfl_Frame *frame, Dwfl_Module *mod,
			     Dwarf_CFI *cfi, Dwarf_Addr pc)
{
  const Dwfl_Process *process = frame->thread->process;
  const Ebl *ebl = process->ebl;
  if (unlikely (ebl->machine != cfi->e_machine || ebl->dwarf_to_regno != NULL
		|| process->callbacks->memory_read == NULL))
    return NULL;

  const struct dwfl_rule *rule
      = __libdwfl_classic_rule (mod, cfi, pc, ebl->frame_nregs);
  return rule != NULL && is_set (frame, rule->cfa.base) ? rule : NULL;
}

/* Give CALLER its pc from the register that RULE has the return address in. */
static void
set_pc (Dwfl_Frame *caller, const struct dwfl_rule *rule, const Ebl *ebl)
{
  caller->pc_state = DWFL_FRAME_STATE_PC_UNDEFINED;
  if (unlikely (!is_set (caller, rule->pc.regno)))
    {
      if (rule->kind != RULE_OUTERMOST)
	__libdwfl_seterrno (DWFL_E_REGISTER_VAL_UNKNOWN);
      return;
    }

  Dwarf_Addr *ra = &caller->regs[rule->pc.regno];
  *ra &= ebl->func_addr_mask ?: ~(Dwarf_Addr) 0;
  if (rule->signed_pc)
    *ra &= ~caller->thread->aarch64.pauth_insn_mask;
  caller->pc = *ra + ebl->ra_offset;
  if (*ra != 0)
    caller->pc_state = DWFL_FRAME_STATE_PC_SET;
}

void internal_function
__libdwfl_classic_step (Dwfl_Frame *frame, const struct dwfl_rule *rule)
{
  const Dwfl_Process *process = frame->thread->process;
  Dwfl_Frame *caller = frame->unwound;
  const Dwarf_Word mask
      = process->ebl->class == ELFCLASS32 ? UINT32_MAX : UINT64_MAX;
  const Dwarf_Addr cfa = frame->regs[rule->cfa.base] + rule->cfa.offset;

  for (const Ebl_Reg_Rule *reg = rule->regs; reg < rule->regs + rule->nregs;
       reg++)
    {
      Dwarf_Word val = cfa + reg->offset;
      if (reg->how == EBL_RULE_AT_CFA)
	{
	  if (unlikely (!process->callbacks->memory_read (
		  process->dwfl, val, &val, process->callbacks_arg)))
	    continue;
	}
      else if (reg->how == EBL_RULE_REG)
	{
	  if (!is_set (frame, reg->base))
	    {
	      __libdwfl_seterrno (DWFL_E_REGISTER_VAL_UNKNOWN);
	      continue;
	    }
	  val = frame->regs[reg->base];
	}
      caller->regs[reg->regno] = val & mask;
      caller->regs_set[reg->regno / 64] |= UINT64_C (1) << reg->regno % 64;
    }

  caller->signal_frame = rule->signal;
  set_pc (caller, rule, process->ebl);
}
