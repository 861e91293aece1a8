/* Work out the unwind rule for an address in generated code.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "rules/rule-generated.h"
#include "rules/rule-source.h"

/* Take the rule from CODE's unwind table, if that has a plain one.  An
   expression would point into the table, which the rule outlives.  */
static bool
from_table (struct rule_compiler *c, const Dwfl_Code *code, GElf_Addr pc,
	    bool activation)
{
  struct cfi_row row;
  if (code->eh_frame_size == 0)
    return false;
  c->code.error
      = __libdwfl_code_row (code, c->ebl, pc - !activation, activation, &row);
  if (c->code.error != DWFL_E_NOERROR || row.source == DWFL_UNWOUND_NONE
      || !row.usable || (!row.rule.outermost && has_expression (&row.rule)))
    return false;
  __libdwfl_set_rule (c, &row.rule, DWFL_UNWOUND_EH_CFI);
  return true;
}

/* Make RULE say what CODE does of its frame, which is fixed or has a pointer.
 */
static void
stated_rule (const Ebl_Perf_Arch *arch, const Dwfl_Code *code,
	     Ebl_Frame_Rule *rule)
{
  int32_t word = arch->word_size;
  *rule = (Ebl_Frame_Rule){
    .cfa = { 0, EBL_RULE_REG, arch->sp, code->frame_size },
    .pc = { 0, EBL_RULE_AT_CFA, 0, -word },
  };
  if (code->frame == DWFL_CODE_POINTER)
    {
      rule->cfa = (Ebl_Reg_Rule){ 0, EBL_RULE_REG, arch->fp, 2 * word };
      if (code->saved_sp != 0)
	rule->regs[rule->nregs++]
	    = (Ebl_Reg_Rule){ arch->sp, EBL_RULE_AT_CFA, 0,
			      code->saved_sp - 2 * (int64_t) word };
    }
  else if (code->frame_size == 0)
    {
      if (arch->link_register)
	rule->pc = (Ebl_Reg_Rule){ 0, EBL_RULE_REG, arch->ra, 0 };
      else
	rule->cfa.offset = word;
      return;
    }

  /* Nothing is said of the other registers that a callee must keep.  */
  for (unsigned int reg = 0; reg < 32; reg++)
    if (reg == arch->fp)
      rule->regs[rule->nregs++]
	  = (Ebl_Reg_Rule){ reg, EBL_RULE_AT_CFA, 0, -2 * word };
    else if (((arch->callee_saved[0] >> reg) & 1) && reg != arch->sp
	     && reg != arch->ra)
      rule->regs[rule->nregs++] = (Ebl_Reg_Rule){ .regno = reg };
}

static void
from_statement (struct rule_compiler *c, const Dwfl_Code *code, GElf_Addr pc,
		bool activation)
{
  Ebl_Frame_Rule stated, read;
  stated_rule (c->arch, code, &stated);
  const Ebl_Frame_Rule *rule = &stated;
  if (activation && code->bytes != NULL)
    {
      /* It may be in a prologue or an epilogue.  */
      c->code.code.at_calls = &stated;
      if (!c->arch->code_reader->frame_rule (&c->code.code, pc, true, &read))
	{
	  c->rule->kind = RULE_DEAD_END;
	  return;
	}
      if (memcmp (&read.cfa, &stated.cfa, sizeof read.cfa) != 0)
	rule = &read;
    }
  __libdwfl_set_rule (c, rule, DWFL_UNWOUND_EBL);
  /* Code that has no frame yet may have had one made for it.  */
  c->rule->final = code->frame != DWFL_CODE_FIXED || code->frame_size != 0;
}

static bool
follows_call (struct rule_compiler *c, GElf_Addr pc)
{
  GElf_Addr target;
  return c->arch->code_reader->call_before (&c->code.code, pc, &target)
	 != EBL_CALL_NONE;
}

static void
compile_frame (struct rule_compiler *c, const Dwfl_Code *code, GElf_Addr pc,
	       bool activation)
{
  Ebl_Frame_Rule read;
  if (from_table (c, code, pc, activation))
    return;
  if (code->frame == DWFL_CODE_OUTERMOST)
    set_outermost (c, !activation && code->bytes != NULL
			  && !follows_call (c, pc));
  else if (code->frame == DWFL_CODE_OPAQUE)
    c->rule->kind = RULE_DEAD_END;
  else if (code->frame != DWFL_CODE_UNKNOWN)
    from_statement (c, code, pc, activation);
  else if (code->bytes != NULL
	   && c->arch->code_reader->frame_rule (&c->code.code, pc, activation,
						&read))
    {
      __libdwfl_set_rule (c, &read, DWFL_UNWOUND_EBL);
      c->rule->final = read.cfa.how == EBL_RULE_UNKNOWN;
    }
}

bool internal_function
__libdwfl_generated_rule (const Dwfl_Code *code, Ebl_Code reader, Ebl *ebl,
			  GElf_Addr addr, enum rule_lookup lookup,
			  union rule_buffer *buffer)
{
  struct rule_compiler c;
  c.code.code = reader;
  c.code.code.generated = true;
  c.code.error = DWFL_E_NOERROR;
  c.mod = NULL;
  c.ebl = ebl;
  c.arch = ebl_perf_arch (ebl);
  c.rule = memset (&buffer->rule, 0, sizeof buffer->rule);
  c.rule->kind = RULE_UNKNOWN;

  if (lookup == LOOKUP_RETURN || lookup == LOOKUP_ACTIVATION)
    compile_frame (&c, code, addr, lookup == LOOKUP_ACTIVATION);
  else if (code->bytes != NULL && lookup == LOOKUP_RETIRED)
    __libdwfl_compile_retired (&c, addr);
  else if (code->bytes != NULL && !(code->flags & DWFL_CODE_PUSHES_RETURNS))
    c.rule->kind = follows_call (&c, addr) ? RULE_CALLS_OTHER : RULE_NO_CALL;
  return c.code.error == DWFL_E_NOERROR;
}
