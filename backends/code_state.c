/* Running instructions on symbolic values.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "code_state.h"

/* No frame is this large, and the difference of two offsets fits an int.  */
#define MAX_OFFSET (1 << 29)

static const Code_Value unknown = { .kind = VALUE_UNKNOWN };

static Code_Value
first_value (unsigned int reg)
{
  return (Code_Value){ .kind = VALUE_REG, .base = reg };
}

Code_Value
code_value_add (Code_Value value, int64_t amount)
{
  if (value.kind == VALUE_MEMORY)
    {
      amount += value.addend;
      value.addend = amount;
      return value.addend == amount ? value : unknown;
    }
  amount += value.offset;
  if (value.kind == VALUE_UNKNOWN || amount < -MAX_OFFSET
      || amount > MAX_OFFSET)
    return unknown;
  value.offset = amount;
  return value;
}

void
code_state_init (Code_State *state)
{
  *state = (Code_State){ .nslots = 0 };
  for (unsigned int reg = 0; reg < CODE_REGS; reg++)
    state->regs[reg] = first_value (reg);
}

void
code_state_clobber (Code_State *state, uint32_t regs)
{
  for (; regs != 0; regs &= regs - 1)
    state->regs[__builtin_ctz (regs)] = unknown;
}

static Code_Value
load (const Code_State *state, Code_Value address)
{
  if (address.kind != VALUE_REG)
    return unknown;
  for (unsigned int i = 0; i < state->nslots; i++)
    if (code_same_value (state->slots[i].address, address))
      return state->slots[i].value;
  address.kind = VALUE_MEMORY;
  return address;
}

/* Whether VALUE may be one that the function must give back.  */
static bool
is_precious (const Code_Machine *machine, Code_Value value)
{
  return (value.kind == VALUE_REG && value.offset == 0
	  && (CODE_BIT (value.base)
	      & (machine->saved | CODE_BIT (machine->link))));
}

static bool
store (const Code_Machine *machine, Code_State *state, Code_Value address,
       Code_Value value)
{
  /* Any other pointer is taken not to reach the saved registers, unless the
     stack pointer has been set from it.  */
  if (address.kind != VALUE_REG
      || (address.base != machine->sp && address.base != machine->fp
	  && !code_comparable (address, state->regs[machine->sp])))
    return true;
  if (value.kind == VALUE_REG && value.offset == 0)
    state->spilled[address.base == machine->sp] |= CODE_BIT (value.base);

  unsigned int i = 0;
  while (i < state->nslots
	 && !code_same_value (state->slots[i].address, address))
    i++;
  if (i == CODE_SLOTS)
    {
      /* Forget a local variable, which no epilogue reads.  */
      do
	if (i-- == 0)
	  return !is_precious (machine, value);
      while (is_precious (machine, state->slots[i].value));
    }
  else if (i == state->nslots)
    state->nslots++;
  state->slots[i].address = address;
  state->slots[i].value = value;
  return true;
}

bool
code_state_step (const Code_Machine *machine, Code_State *state,
		 const Code_Insn *insn)
{
  for (const Code_Op *op = insn->ops; op < insn->ops + insn->nops; op++)
    {
      Code_Value *reg = &state->regs[op->reg];
      Code_Value base = state->regs[op->base];
      switch (op->kind)
	{
	case CODE_CONST:
	  *reg = code_value_add ((Code_Value){ .kind = VALUE_CONST }, op->imm);
	  break;
	case CODE_MOVE:
	  *reg = code_value_add (base, op->imm);
	  break;
	case CODE_INDEX:
	  *reg = (base.kind == VALUE_CONST
		      ? code_value_add (*reg, (int64_t) base.offset * op->imm)
		      : unknown);
	  break;
	case CODE_LOAD:
	  *reg = load (state, code_value_add (base, op->imm));
	  break;
	default:
	  if (!store (machine, state, code_value_add (base, op->imm), *reg))
	    return false;
	}
      state->regs[CODE_NO_REG] = unknown;
    }
  code_state_clobber (state, insn->clobbers);
  return true;
}

static Code_Value
evaluate (const Code_State *state, Code_Value cfa, const Ebl_Reg_Rule *rule)
{
  Code_Value base = rule->base < CODE_REGS ? state->regs[rule->base] : unknown;
  switch (rule->how)
    {
    case EBL_RULE_AT_CFA:
      return load (state, code_value_add (cfa, rule->offset));
    case EBL_RULE_CFA:
      return code_value_add (cfa, rule->offset);
    case EBL_RULE_AT_REG:
      return load (state, code_value_add (base, rule->offset));
    case EBL_RULE_REG:
      return code_value_add (base, rule->offset);
    default:
      return unknown;
    }
}

/* Whether VALUE is a register, or a word that is in the frame already.  */
static bool
is_recoverable (const Code_Machine *machine, Code_Value cfa, Code_Value value)
{
  if (value.kind != VALUE_MEMORY)
    return value.kind == VALUE_REG;
  return (value.addend == 0
	  && (value.base == machine->sp || value.base == machine->fp
	      || value.base == cfa.base));
}

/* The distance between the stack and frame pointers is not known.  So a
   register that is yet to be saved through one, and is restored through the
   other, only seems to be in memory.  */
static Code_Value
saved_value (const Code_Machine *machine, const Code_State *state,
	     Code_Value cfa, unsigned int reg, Code_Value value)
{
  if (!is_recoverable (machine, cfa, value)
      || (value.kind == VALUE_MEMORY
	  && (state->spilled[value.base != machine->sp] & CODE_BIT (reg))))
    return unknown;
  return value;
}

/* Whether CFA is on this stack, and not where a longjmp or a switch of
   coroutines is about to go.  */
static bool
is_own_cfa (const Code_Machine *machine, const Code_State *state,
	    Code_Value cfa)
{
  /* A function that realigns its stack keeps the CFA itself in a register,
     and then just below the frame pointer.  */
  if (cfa.kind == VALUE_MEMORY)
    return (machine->realign != 0 && cfa.addend == 0
	    && cfa.base == (cfa.offset < 0 ? machine->fp : machine->sp)
	    && (state->spilled[1] & machine->realign) == 0);
  if (cfa.kind != VALUE_REG || cfa.offset < 0)
    return false;
  return (cfa.base == machine->sp || (machine->saved & CODE_BIT (cfa.base))
	  || ((machine->realign & CODE_BIT (cfa.base)) && cfa.offset == 0));
}

static bool
find_pc (const Code_Machine *machine, const Code_State *state,
	 const Ebl_Frame_Rule *rule, Code_Caller *caller)
{
  Code_Value cfa = caller->cfa;
  /* Code_Value cannot say this, so code_caller_rule does.  */
  if (cfa.kind == VALUE_MEMORY)
    {
      caller->pc = unknown;
      return (rule->pc.how == EBL_RULE_AT_CFA
	      && rule->pc.offset == -machine->word);
    }

  Code_Value pc = saved_value (machine, state, cfa, machine->link,
			       evaluate (state, cfa, &rule->pc));
  caller->pc = pc;
  if (machine->link != CODE_NO_REG)
    return (pc.kind == VALUE_MEMORY ? pc.offset >= 0
				    : pc.kind == VALUE_REG && pc.offset == 0);

  /* vfork keeps its return address in a register, and pushes it again.  To
     overwrite one that is on the stack is a way to jump.  */
  if (pc.kind == VALUE_REG)
    return pc.offset == 0 && code_same_value (cfa, first_value (machine->sp));
  return (pc.kind == VALUE_MEMORY && pc.base == cfa.base
	  && pc.offset == cfa.offset - machine->word
	  && (pc.base != machine->sp || pc.offset >= 0));
}

bool
code_state_caller (const Code_Machine *machine, const Code_State *state,
		   const Ebl_Frame_Rule *rule, Code_Caller *caller)
{
  Code_Value cfa = evaluate (state, unknown, &rule->cfa);
  caller->cfa = cfa;
  if (!is_own_cfa (machine, state, cfa)
      || !find_pc (machine, state, rule, caller))
    return false;

  for (unsigned int reg = 0; reg < CODE_REGS; reg++)
    caller->regs[reg] = state->regs[reg];
  for (unsigned int i = 0; i < rule->nregs; i++)
    if (rule->regs[i].regno < CODE_REGS)
      caller->regs[rule->regs[i].regno]
	  = evaluate (state, cfa, &rule->regs[i]);
  for (unsigned int reg = 0; reg < CODE_REGS; reg++)
    caller->regs[reg]
	= (machine->saved & CODE_BIT (reg)
	       ? saved_value (machine, state, cfa, reg, caller->regs[reg])
	       : first_value (reg));
  return true;
}

/* Where the first value of REG is, given that the first stack pointer is
   now ENTRY_SP.  */
static Code_Value
find_first_value (const Code_Machine *machine, const Code_State *state,
		  Code_Value entry_sp, unsigned int reg)
{
  Code_Value sp = state->regs[machine->sp];
  /* A register that is saved may have been changed on another path.  */
  for (unsigned int i = 0; i < state->nslots; i++)
    {
      Code_Value address = state->slots[i].address;
      if (address.base == machine->sp && address.offset < 0
	  && (!code_comparable (address, sp) || address.offset >= sp.offset)
	  && code_same_value (state->slots[i].value, first_value (reg)))
	return (Code_Value){ VALUE_MEMORY, entry_sp.base, 0,
			     entry_sp.offset + address.offset };
    }
  return code_same_value (state->regs[reg], first_value (reg))
	     ? first_value (reg)
	     : unknown;
}

bool
code_state_entry_caller (const Code_Machine *machine, const Code_State *state,
			 Code_Caller *caller)
{
  /* A frame pointer holds on every path, even one that calls alloca.  */
  unsigned int base = (code_same_value (load (state, state->regs[machine->fp]),
					first_value (machine->fp))
			   ? machine->fp
			   : machine->sp);
  Code_Value now = state->regs[base];
  if (!code_comparable (now, first_value (machine->sp)) || now.offset >= 0)
    return false;
  Code_Value entry_sp = code_value_add (first_value (base), -now.offset);

  if (machine->link == CODE_NO_REG)
    {
      caller->cfa = code_value_add (entry_sp, machine->word);
      caller->pc = (Code_Value){ VALUE_MEMORY, base, 0, entry_sp.offset };
    }
  else
    {
      caller->cfa = entry_sp;
      caller->pc = find_first_value (machine, state, entry_sp, machine->link);
    }
  for (unsigned int reg = 0; reg < CODE_REGS; reg++)
    caller->regs[reg] = (machine->saved & CODE_BIT (reg)
			     ? find_first_value (machine, state, entry_sp, reg)
			     : first_value (reg));
  return caller->cfa.kind == VALUE_REG && caller->pc.kind != VALUE_UNKNOWN;
}

static Ebl_Reg_Rule
value_rule (unsigned int reg, Code_Value value, Code_Value cfa)
{
  if (value.kind == VALUE_REG)
    return (Ebl_Reg_Rule){ reg, EBL_RULE_REG, value.base, value.offset };
  if (value.kind != VALUE_MEMORY)
    return (Ebl_Reg_Rule){ reg, EBL_RULE_UNKNOWN, 0, 0 };
  if (cfa.kind == VALUE_REG && cfa.base == value.base)
    return (Ebl_Reg_Rule){ reg, EBL_RULE_AT_CFA, 0,
			   value.offset - cfa.offset };
  return (Ebl_Reg_Rule){ reg, EBL_RULE_AT_REG, value.base, value.offset };
}

void
code_caller_rule (const Code_Machine *machine, const Code_Caller *caller,
		  Ebl_Frame_Rule *rule)
{
  rule->cfa = value_rule (0, caller->cfa, unknown);
  rule->pc = (caller->cfa.kind == VALUE_MEMORY
		  ? (Ebl_Reg_Rule){ 0, EBL_RULE_AT_CFA, 0, -machine->word }
		  : value_rule (0, caller->pc, caller->cfa));
  for (unsigned int reg = 0; reg < CODE_REGS; reg++)
    if (!code_same_value (caller->regs[reg], first_value (reg)))
      rule->regs[rule->nregs++]
	  = value_rule (reg, caller->regs[reg], caller->cfa);
}
