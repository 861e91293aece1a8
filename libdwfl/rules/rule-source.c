/* What the sources of unwind rules have in common.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "rules/rule-source.h"

uint32_t internal_function
__libdwfl_pack_rule (const Ebl_Perf_Arch *arch, const struct dwfl_rule *rule)
{
  if (rule->signal || rule->cfa.how != EBL_RULE_REG
      || rule->pc.how != EBL_RULE_AT_CFA)
    return 0;

  struct plain_rule plain
      = { rule->cfa.base, rule->cfa.offset, rule->pc.offset, 0 };
  for (const Ebl_Reg_Rule *reg = rule->regs; reg < rule->regs + rule->nregs;
       reg++)
    if (reg->regno == arch->fp && reg->how == EBL_RULE_AT_CFA
	&& reg->offset != 0)
      plain.fp_slot = reg->offset;
    else if (reg->regno == arch->fp || reg->regno == arch->sp)
      return 0;

  uint32_t packed = rule_pack (arch, &plain);
  if (packed != 0 && rule->source == DWFL_UNWOUND_DWARF_CFI)
    packed |= PACKED_DEBUG_FRAME;
  else if (packed != 0 && rule->source == DWFL_UNWOUND_EBL)
    packed |= PACKED_FROM_CODE;
  return packed;
}

void internal_function
__libdwfl_set_rule (struct rule_compiler *c, const Ebl_Frame_Rule *from,
		    Dwfl_Unwound_Source source)
{
  struct dwfl_rule *rule = c->rule;
  rule->source = source;
  if (from->outermost)
    {
      set_outermost (c, false);
      return;
    }

  rule->kind = RULE_STEP;
  rule->signal = from->signal;
  rule->cfa = from->cfa;
  rule->pc = from->pc;
  rule->nregs = from->nregs;
  memcpy (rule->regs, from->regs, from->nregs * sizeof *from->regs);
  if (source != DWFL_UNWOUND_EBL)
    rule->packed = __libdwfl_pack_rule (c->arch, rule);
}

bool internal_function
__libdwfl_is_coroutine_base (struct rule_compiler *c, GElf_Addr addr)
{
  struct cfi_row row;
  GElf_Addr target;
  return (find_row (c, addr, false, &row) && row.function_start == addr
	  && !row.rule.signal
	  && c->arch->code_reader->call_before (&c->code.code, addr, &target)
		 == EBL_CALL_NONE
	  && c->code.error == DWFL_E_NOERROR);
}

void internal_function
__libdwfl_compile_retired (struct rule_compiler *c, GElf_Addr pc)
{
  GElf_Addr next;
  Ebl_Effect effect = c->arch->code_reader->effect (&c->code.code, pc, &next);
  c->rule->kind = effect != EBL_RAN_UNKNOWN ? RULE_ADJUST : RULE_DEAD_END;
  if (effect == EBL_RAN_ON)
    c->rule->pc.offset = next - pc;
  else if (effect == EBL_RAN_CALL && !c->arch->link_register)
    c->rule->cfa.offset = c->arch->word_size;
}
