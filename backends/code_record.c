/* Finding that a function keeps a frame record, however large it is.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "code_insn.h"

/* The code is read straight through, from the last prologue that makes a
   record up to PC.  Other functions may have begun on the way.  But one that
   has the frame pointer for data must first save and set it, and one that
   leaves it alone does not use it.  So if nothing else has set it, and the
   code at PC reaches its variables through it, then it is at that code's own
   record.  */

#define FUNCTION_ALIGN 16
#define MAX_FUNCTION_SIZE (128 << 10)
/* The search is cut short where the code ahead gives no hope.  */
#define SMALL_FUNCTION_SIZE 2048
#define LOOK_AHEAD 256
#define MAX_PREAMBLE 96

/* What an instruction does with the frame pointer.  */
typedef enum
{
  FP_IGNORED,
  FP_PUSHED,
  FP_FROM_SP,
  FP_USED,
  FP_POPPED,
  FP_UNLINKED, /* It is loaded from the record, which stays on the stack.  */
  FP_CHANGED,
} Fp_Effect;

static Fp_Effect
fp_effect (const Code_Machine *machine, const Code_Insn *insn)
{
  Fp_Effect effect = FP_IGNORED;
  for (const Code_Op *op = insn->ops; op < insn->ops + insn->nops; op++)
    if (op->reg != machine->fp)
      {
	if (op->base == machine->fp && op->imm < 0)
	  effect = FP_USED;
      }
    else if (op->kind == CODE_STORE)
      return op->base == machine->sp ? FP_PUSHED : FP_IGNORED;
    else if (op->imm != 0)
      return FP_CHANGED;
    else if (op->kind == CODE_LOAD && op->base == machine->fp)
      return FP_UNLINKED;
    else if (op->base != machine->sp)
      return FP_CHANGED;
    else
      return op->kind == CODE_LOAD ? FP_POPPED : FP_FROM_SP;
  return insn->clobbers & CODE_BIT (machine->fp) ? FP_CHANGED : effect;
}

/* Whether INSN may be part of a prologue.  */
static bool
lowers_stack (const Code_Machine *machine, const Code_Insn *insn)
{
  for (const Code_Op *op = insn->ops; op < insn->ops + insn->nops; op++)
    if (op->kind == CODE_MOVE && op->reg == machine->sp
	&& op->base == machine->sp && op->imm < 0)
      return true;
  return false;
}

static bool
falls_through (const Code_Insn *insn)
{
  return (insn->flow <= CODE_BRANCH || code_is_call (insn));
}

/* GCC may realign the stack before it comes to ADDR.  A record made there is
   not at the top of its frame.  */
static bool
follows_realignment (Code_Text *text, GElf_Addr addr)
{
  for (GElf_Addr back = MAX_PREAMBLE; back > 0; back--)
    {
      Code_Insn insn;
      code_lift (text, addr - back, &insn);
      if (!insn.resets_frame)
	continue;
      while (insn.flow == CODE_NEXT && insn.next < addr)
	code_lift (text, insn.next, &insn);
      if (insn.flow == CODE_NEXT && insn.next == addr)
	return true;
    }
  return false;
}

static bool
makes_record (Code_Text *text, GElf_Addr addr)
{
  Code_Insn insn;
  code_lift (text, addr, &insn);
  if (insn.landing)
    code_lift (text, insn.next, &insn);
  if (fp_effect (text->machine, &insn) != FP_PUSHED
      || follows_realignment (text, addr))
    return false;
  code_lift (text, insn.next, &insn);
  return fp_effect (text->machine, &insn) == FP_FROM_SP;
}

/* Whether the code from PC on is seen to need the frame pointer.  */
static bool
used_ahead (Code_Text *text, GElf_Addr pc)
{
  for (unsigned int count = 0; count < LOOK_AHEAD; count++)
    {
      Code_Insn insn;
      code_lift (text, pc, &insn);
      Fp_Effect effect = fp_effect (text->machine, &insn);
      if (effect != FP_IGNORED)
	return effect == FP_USED || effect == FP_POPPED;
      if (!falls_through (&insn) && insn.flow != CODE_JUMP)
	break;
      pc = insn.flow == CODE_JUMP ? insn.target : insn.next;
    }
  return false;
}

/* What the instructions before an address have done.  */
typedef struct
{
  Fp_Effect last; /* That of the one that falls through to it.  */
  bool recorded;  /* Only a prologue has set the frame pointer.  */
  bool used;	  /* It was used since the last place where a function can
		     start.  */
  bool borrowed;  /* Code may be running in another function's frame.  */
} Sweep;

static bool
sweep_to (Code_Text *text, GElf_Addr pc, GElf_Addr reach, Sweep *sweep)
{
  GElf_Addr addr = pc & -(GElf_Addr) FUNCTION_ALIGN;
  for (; !makes_record (text, addr); addr -= FUNCTION_ALIGN)
    if (addr == 0 || pc - addr >= reach)
      return false;

  *sweep = (Sweep){ .last = FP_IGNORED };
  while (addr < pc)
    {
      Code_Insn insn;
      code_lift (text, addr, &insn);
      Fp_Effect effect = fp_effect (text->machine, &insn);
      if (effect == FP_PUSHED && follows_realignment (text, addr))
	effect = FP_CHANGED;
      if (effect == FP_FROM_SP)
	*sweep = (Sweep){ .recorded = sweep->last == FP_PUSHED };
      else if (effect == FP_PUSHED || effect == FP_CHANGED)
	sweep->recorded = false;
      sweep->borrowed |= effect == FP_UNLINKED || insn.flow == CODE_STOP;
      if (effect != FP_IGNORED || !falls_through (&insn)
	  || lowers_stack (text->machine, &insn))
	sweep->used = effect == FP_USED && falls_through (&insn);
      sweep->last = falls_through (&insn) ? effect : FP_IGNORED;
      addr = insn.next > addr ? insn.next : addr + 1;
    }
  return addr == pc;
}

/* Make RULE that of a frame whose return address is WORDS above BASE, just
   above any saved frame pointer.  The registers in LOST may be anywhere.  */
static bool
set_rule (const Code_Machine *machine, unsigned int base, int words,
	  uint32_t lost, Ebl_Frame_Rule *rule)
{
  int word = machine->word;
  rule->cfa = (Ebl_Reg_Rule){ 0, EBL_RULE_REG, base, (words + 1) * word };
  rule->pc = (Ebl_Reg_Rule){ 0, EBL_RULE_AT_CFA, 0, -word };
  for (unsigned int reg = 0; reg < CODE_REGS; reg++)
    if (reg == machine->fp && words > 0)
      rule->regs[rule->nregs++]
	  = (Ebl_Reg_Rule){ reg, EBL_RULE_AT_CFA, 0, -2 * word };
    else if (lost & CODE_BIT (reg))
      rule->regs[rule->nregs++]
	  = (Ebl_Reg_Rule){ reg, EBL_RULE_UNKNOWN, 0, 0 };
  return true;
}

bool
code_record_rule (Code_Text *text, GElf_Addr pc, bool activation,
		  Ebl_Frame_Rule *rule)
{
  /* With a link register a record can be anywhere in its frame, and on i386
     it is often made after the stack is realigned.  */
  const Code_Machine *machine = text->machine;
  if (machine->link != CODE_NO_REG || machine->stack_arguments)
    return false;
  bool needed = used_ahead (text, pc);
  Sweep sweep;
  if (!sweep_to (text, pc, needed ? MAX_FUNCTION_SIZE : SMALL_FUNCTION_SIZE,
		 &sweep))
    return false;

  if (activation)
    {
      Code_Insn insn;
      code_lift (text, pc, &insn);
      if (pc % FUNCTION_ALIGN == 0 && makes_record (text, pc))
	return set_rule (machine, machine->sp, 0, 0, rule);
      if (sweep.last == FP_PUSHED && fp_effect (machine, &insn) == FP_FROM_SP)
	return set_rule (machine, machine->sp, 1, 0, rule);
      if (sweep.recorded && sweep.last == FP_POPPED && !falls_through (&insn))
	return set_rule (machine, machine->sp, 0, 0, rule);
      /* As do V8's handlers of byte codes, but for where they make calls.  */
      if (sweep.borrowed)
	return false;
    }
  return (sweep.recorded && (sweep.used || needed)
	  && set_rule (machine, machine->fp, 1, machine->saved, rule));
}
