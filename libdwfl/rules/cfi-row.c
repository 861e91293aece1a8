/* Turn a row of call frame information into a frame rule.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include <dwarf.h>
#include "rules/code-cfi.h"
#include "rules/cfi-row.h"

static bool
fits (Dwarf_Sword value)
{
  return value == (int32_t) value;
}

static Ebl_Reg_Rule
convert (struct dwarf_frame_register reg, unsigned int regno)
{
  Ebl_Reg_Rule rule = { .regno = regno, .how = EBL_RULE_UNKNOWN };
  static const uint8_t by_value[] = {
    [reg_offset] = EBL_RULE_AT_CFA,
    [reg_val_offset] = EBL_RULE_CFA,
    [reg_expression] = EBL_RULE_AT_EXPR,
    [reg_val_expression] = EBL_RULE_EXPR,
  };

  if (reg.rule == reg_same_value || reg.rule == reg_register)
    {
      Dwarf_Word base
	  = reg.rule == reg_register ? (Dwarf_Word) reg.value : regno;
      if (base < EBL_PERF_MAX_REGS)
	rule = (Ebl_Reg_Rule){ regno, EBL_RULE_REG, base, 0 };
    }
  else if (fits (reg.value) && by_value[reg.rule] != EBL_RULE_UNKNOWN)
    rule = (Ebl_Reg_Rule){ regno, by_value[reg.rule], 0, reg.value };
  return rule;
}

static bool
convert_cfa (const Dwarf_Frame *frame, Ebl_Reg_Rule *cfa)
{
  if (frame->cfa_rule == cfa_offset)
    {
      *cfa = (Ebl_Reg_Rule){ 0, EBL_RULE_REG, frame->cfa_val_reg,
			     frame->cfa_val_offset };
      return (frame->cfa_val_reg < EBL_PERF_MAX_REGS
	      && fits (frame->cfa_val_offset));
    }
  if (frame->cfa_rule != cfa_expr)
    return false;

  /* Like those of registers, it goes by where its length is.  */
  Dwarf_Word length = frame->cfa_data.expr.length;
  Dwarf_Sword offset = (frame->cfa_data.expr.data
			- (unsigned char *) frame->cache->data->d.d_buf);
  do
    offset--;
  while ((length >>= 7) != 0);
  *cfa = (Ebl_Reg_Rule){ 0, EBL_RULE_EXPR, 0, offset };
  return fits (offset);
}

static bool
convert_frame (const Dwarf_Frame *frame, Ebl *ebl, Ebl_Frame_Rule *rule)
{
  const Ebl_Perf_Arch *arch = ebl_perf_arch (ebl);
  Dwarf_Word ra = frame->fde->cie->return_address_register;
  rule->signal = frame->fde->cie->signal_frame;
  rule->outermost = frame_column (frame, ra).rule == reg_undefined;
  rule->nregs = 0;
  if (rule->outermost)
    return true;

  /* Unless calls leave it in a register, a return address that is "the same"
     would give the same frame for ever.  */
  rule->pc = convert (frame_column (frame, ra), MIN (ra, UINT8_MAX));
  if (!convert_cfa (frame, &rule->cfa) || rule->pc.how == EBL_RULE_UNKNOWN
      || (rule->pc.how == EBL_RULE_REG && rule->pc.base == arch->ra
	  && !arch->link_register))
    return false;

  size_t nregs = MIN (frame->nregs, ebl_frame_nregs (ebl));
  for (unsigned int regno = 0; regno < nregs; regno++)
    {
      struct dwarf_frame_register reg = frame->regs[regno];
      bool saved = (arch->callee_saved[regno / 64] >> regno % 64) & 1;
      bool by_default
	  = (reg.rule == reg_unspecified || regno == ra
	     || reg.rule == (saved ? reg_same_value : reg_undefined)
	     || (regno == arch->sp && reg.rule == reg_val_offset
		 && reg.value == 0));
      if (by_default)
	continue;
      if (rule->nregs == EBL_RULE_MAX_REGS)
	return false;
      rule->regs[rule->nregs++] = convert (reg, regno);
    }
  return true;
}

bool internal_function
__libdwfl_literal_rule (const Dwarf_Frame *frame, size_t nregs,
			struct dwfl_rule *rule)
{
  const struct dwarf_cie *cie = frame->fde->cie;
  if (frame->cfa_rule != cfa_offset || !convert_cfa (frame, &rule->cfa)
      || nregs > EBL_PERF_MAX_REGS || rule->cfa.base >= nregs
      || cie->return_address_register >= nregs)
    return false;

  rule->kind = RULE_OUTERMOST;
  rule->signal = cie->signal_frame;
  rule->signed_pc
      = (frame->cache->e_machine == EM_AARCH64
	 && (frame_column (frame, DW_AARCH64_RA_SIGN_STATE).value & 1));
  rule->pc.regno = cie->return_address_register;
  for (unsigned int regno = 0; regno < nregs; regno++)
    {
      struct dwarf_frame_register reg = frame_column (frame, regno);
      if (reg.rule == reg_unspecified && frame->cache->default_same_value)
	reg.rule = reg_same_value;
      if (reg.rule == reg_unspecified || reg.rule == reg_undefined)
	continue;

      Ebl_Reg_Rule how = convert (reg, regno);
      if (reg.rule == reg_same_value)
	rule->same[regno / 64] |= UINT64_C (1) << regno % 64;
      else if ((how.how == EBL_RULE_AT_CFA || how.how == EBL_RULE_CFA)
	       && rule->nregs < EBL_RULE_MAX_REGS)
	rule->regs[rule->nregs++] = how;
      else
	return false;
      if (regno == rule->pc.regno)
	rule->kind = RULE_STEP;
    }
  return true;
}

/* Store in *FRAMEP the row of FDE at ADDR, or NULL if its program is bad.  */
static Dwfl_Error
run_fde (Dwarf_CFI *cfi, struct dwarf_fde *fde, GElf_Addr addr,
	 Dwarf_Frame **framep)
{
  *framep = NULL;
  return (__libdw_frame_at_address (cfi, fde, addr, framep) == DWARF_E_NOMEM
	      ? DWFL_E_NOMEM
	      : DWFL_E_NOERROR);
}

static bool
below_sp (const Dwarf_Frame *frame, const Ebl_Perf_Arch *arch, int32_t offset)
{
  return (frame->cfa_rule == cfa_offset && frame->cfa_val_reg == arch->sp
	  && (Dwarf_Sword) frame->cfa_val_offset + offset < 0);
}

/* Return a bit for each of RULE's registers that FRAME has below its sp.  */
static uint64_t
slots_below_sp (const Dwarf_Frame *frame, const Ebl_Perf_Arch *arch,
		const Ebl_Frame_Rule *rule)
{
  uint64_t found = 0;
  for (size_t i = 0; i < rule->nregs; i++)
    if (rule->regs[i].how == EBL_RULE_AT_CFA
	&& below_sp (frame, arch, rule->regs[i].offset))
      found |= UINT64_C (1) << i;
  return found;
}

/* After a register is popped, GCC's CFI still has it in its slot.  That is now
   below the stack pointer and so not in a sample, but the register itself is
   right again.  The same does not hold of one saved in the red zone.  The rows
   before FRAME tell them apart: only the first kind of slot was ever within
   the frame.  OPEN is from slots_below_sp.  */
static Dwfl_Error
drop_popped (const Dwarf_Frame *frame, const Ebl_Perf_Arch *arch,
	     uint64_t open, Ebl_Frame_Rule *rule)
{
  uint64_t popped = 0;
  GElf_Addr start = frame->start;
  for (int rows = 0;
       open != 0 && start > frame->fde->start && rows < EPILOGUE_ROWS; rows++)
    {
      Dwarf_Frame *earlier;
      Dwfl_Error error
	  = run_fde (frame->cache, frame->fde, start - 1, &earlier);
      if (earlier == NULL)
	return error;
      for (size_t i = 0; i < rule->nregs; i++)
	{
	  struct dwarf_frame_register was
	      = frame_column (earlier, rule->regs[i].regno);
	  uint64_t bit = open & UINT64_C (1) << i;
	  if (was.rule != reg_offset || was.value != rule->regs[i].offset)
	    open &= ~bit;
	  else if (!below_sp (earlier, arch, rule->regs[i].offset))
	    popped |= bit;
	}
      open &= ~popped;
      start = MIN (earlier->start, start - 1);
      free (earlier);
    }

  size_t kept = 0;
  for (size_t i = 0; i < rule->nregs; i++)
    {
      Ebl_Reg_Rule reg = rule->regs[i];
      if (!((popped >> i) & 1))
	rule->regs[kept++] = reg;
      else if (!((arch->callee_saved[reg.regno / 64] >> reg.regno % 64) & 1))
	rule->regs[kept++]
	    = (Ebl_Reg_Rule){ reg.regno, EBL_RULE_REG, reg.regno, 0 };
    }
  rule->nregs = kept;
  return DWFL_E_NOERROR;
}

static Dwfl_Error
fde_row (Dwarf_CFI *cfi, struct dwarf_fde *fde, Dwfl_Unwound_Source source,
	 Ebl *ebl, GElf_Addr addr, bool activation, struct cfi_row *row)
{
  Dwarf_Frame *frame;
  Dwfl_Error error = run_fde (cfi, fde, addr, &frame);
  if (frame == NULL)
    return error;

  row->source = source;
  row->function_start = fde->start;
  row->function_end = fde->end;
  row->section = cfi->data->d.d_buf;
  row->section_size = cfi->data->d.d_size;
  row->usable = convert_frame (frame, ebl, &row->rule);
  const Ebl_Perf_Arch *arch = ebl_perf_arch (ebl);
  uint64_t below = slots_below_sp (frame, arch, &row->rule);
  if (row->usable && activation && below != 0)
    error = drop_popped (frame, arch, below, &row->rule);
  free (frame);
  return error;
}

Dwfl_Error internal_function
__libdwfl_cfi_row (Dwfl_Module *mod, Dwfl_Unwound_Source source, Ebl *ebl,
		   GElf_Addr addr, bool activation, struct cfi_row *row)
{
  row->source = DWFL_UNWOUND_NONE;
  Dwarf_CFI *cfi;
  struct dwarf_fde buffer, *fde;
  Dwfl_Error error
      = __libdwfl_file_fde (mod, source, addr, &buffer, &cfi, &fde);
  if (error != DWFL_E_NOERROR || fde == NULL)
    return error;
  return fde_row (cfi, fde, source, ebl, addr, activation, row);
}

Dwfl_Error internal_function
__libdwfl_code_row (const Dwfl_Code *code, Ebl *ebl, GElf_Addr addr,
		    bool activation, struct cfi_row *row)
{
  row->source = DWFL_UNWOUND_NONE;
  struct code_cfi table;
  if (!__libdwfl_code_cfi_begin (&table, code, ebl))
    return DWFL_E_NOMEM;

  errno = 0;
  struct dwarf_fde buffer, *fde = __libdw_peek_fde (table.cfi, addr, &buffer);
  Dwfl_Error error = transient_errno ();
  if (fde != NULL && addr >= fde->start && addr < fde->end)
    error = fde_row (table.cfi, fde, DWFL_UNWOUND_EH_CFI, ebl, addr,
		     activation, row);
  __libdwfl_code_cfi_end (&table);
  return error;
}
