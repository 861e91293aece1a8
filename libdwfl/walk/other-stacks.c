/* Follow a sample from its own stack copy to other stacks.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "walk/frame-guess.h"
#include "walk/other-stacks.h"
#include "walk/sample-walk.h"

struct crossing
{
  struct sample_walk *walk;
  struct step_memory own;
  /* Its stack pointers move outward along with the walk.  */
  Dwfl_Other_Stacks others;

  /* The first frame record that the kernel found outside the sample's copy,
     and the index in the chain of its return address, or 0.  */
  Dwarf_Addr far_record;
  size_t link;
  bool on_chain;
};

/* Go along the frame records in the sample's copy, as the kernel did.  */
static void
find_far_record (struct crossing *x)
{
  const struct sample_walk *walk = x->walk;
  const Ebl_Perf_Arch *arch = x->own.arch;
  int index = walk->tracked->format.layout.fp;
  Dwarf_Word fp = index >= 0 ? walk->regs[index] & word_mask (arch) : 0, pc;
  for (size_t i = 1; i < x->others.chain_depth && fp != 0; i++)
    if (step_read (&x->own, fp + arch->word_size, &pc) != STEP_OK)
      {
	x->far_record = fp;
	x->link = i;
	return;
      }
    else if (((pc ^ x->others.chain[i]) & arch->pc_mask) != 0
	     || step_read (&x->own, fp, &fp) != STEP_OK)
      return;
}

/* Read from the copy that has the most from ADDRESS up, if any has it.  */
static void
choose_copy (struct crossing *x, Dwarf_Addr address)
{
  size_t most = 0;
  for (size_t i = 0; i <= x->others.n_copies; i++)
    {
      struct step_memory memory = x->own;
      if (i < x->others.n_copies)
	{
	  const Dwfl_Stack_Copy *copy = &x->others.copies[i];
	  memory.stack = copy->bytes;
	  memory.base = copy->start & word_mask (memory.arch);
	  memory.size
	      = MIN (copy->size, word_mask (memory.arch) - memory.base);
	}
      Dwarf_Addr offset = address - memory.base;
      if (offset < memory.size && memory.size - offset > most)
	{
	  most = memory.size - offset;
	  x->walk->memory = memory;
	}
    }
}

static bool
read_word (struct crossing *x, Dwarf_Addr address, Dwarf_Word *value)
{
  choose_copy (x, address);
  return step_read (&x->walk->memory, address, value) == STEP_OK;
}

/* Go on in the caller that a call returns to at PC with SP, and whose other
   registers are not known.  */
static Dwfl_Stop_Reason
resume (struct crossing *x, Dwarf_Addr pc, Dwarf_Addr sp)
{
  struct frame_state *state = &x->walk->state;
  const Ebl_Perf_Arch *arch = x->own.arch;
  memset (state->known, 0, sizeof state->known);
  state->pc = pc & arch->pc_mask;
  state->activation = state->sp_inexact = false;
  state_set (state, arch->ra, state->pc);
  state_set (state, arch->sp, sp);
  choose_copy (x, sp);
  return __libdwfl_check_return (x->walk, state->pc);
}

/* Step from a frame of Go's runtime by the stack pointer that it has saved. */
static Dwfl_Stop_Reason
step_by_saved_sp (struct crossing *x, const struct dwfl_rule *rule)
{
  Dwfl_Other_Stacks *others = &x->others;
  Dwarf_Addr sp = others->goroutine_sp;
  others->goroutine_sp = 0;
  if (rule->stack_switch == SWITCH_MORESTACK)
    return (sp != 0 ? resume (x, others->goroutine_pc, sp)
		    : DWFL_STOP_NO_UNWIND_INFO);

  /* A callback has a frame of one size on each stack.  The goroutine left its
     own just above that.  The other starts with where the thread left its
     stack the time before.  */
  if (rule->stack_switch == SWITCH_CALLBACK)
    {
      others->goroutine_sp
	  = x->walk->state.regs[x->own.arch->sp] + rule->cfa.offset;
      sp = others->system_sp;
      if (!read_word (x, sp, &others->system_sp))
	return DWFL_STOP_NO_UNWIND_INFO;
    }

  Dwarf_Addr cfa = sp + rule->cfa.offset;
  Dwarf_Word pc;
  return (sp != 0 && read_word (x, cfa + rule->pc.offset, &pc)
	      ? resume (x, pc, cfa)
	      : DWFL_STOP_NO_UNWIND_INFO);
}

/* Step by a RULE whose frame is not where the stack pointer is.  */
static Dwfl_Stop_Reason
step_by_register (struct crossing *x, const struct dwfl_rule *rule)
{
  struct sample_walk *walk = x->walk;
  Dwarf_Word base;
  if (!state_get (&walk->state, rule->cfa.base, &base))
    return DWFL_STOP_NO_UNWIND_INFO;
  choose_copy (x, base);
  return (__libdwfl_rule_step (rule, 0, &walk->memory, &walk->state) == STEP_OK
	      ? __libdwfl_check_return (walk, walk->state.pc)
	      : DWFL_STOP_NO_UNWIND_INFO);
}

/* Whether the frame pointer of a frame with RULE is at its own record.  */
static bool
has_record (const Ebl_Perf_Arch *arch, const struct dwfl_rule *rule)
{
  if (rule->has_record || rule->kind != RULE_STEP)
    return rule->has_record;
  for (const Ebl_Reg_Rule *reg = rule->regs; reg < rule->regs + rule->nregs;
       reg++)
    if (reg->regno == arch->fp && reg->how == EBL_RULE_AT_CFA)
      return (rule->cfa.how == EBL_RULE_REG && rule->cfa.base == arch->fp
	      && rule->cfa.offset == -(int64_t) reg->offset
	      && rule->pc.how == EBL_RULE_AT_CFA
	      && rule->pc.offset == (int64_t) reg->offset + arch->word_size);
  return false;
}

/* Before Go 1.21, the functions that switch stacks make no record, so the
   chain goes on with the return address of their caller.  The call before that
   tells which function the caller is.  */
static Dwfl_Stop_Reason
step_to_skipped (struct crossing *x)
{
  struct sample_walk *walk = x->walk;
  Dwarf_Addr pc = x->others.chain[x->link];
  const struct dwfl_rule *call
      = __libdwfl_rule (walk->tracked, walk->ebl, pc, LOOKUP_CALL);
  if (call == NULL)
    return DWFL_STOP_ERROR;
  if (call->pc.offset == 0)
    return DWFL_STOP_NO_UNWIND_INFO;
  return resume (x, pc + call->pc.offset, walk->state.regs[x->own.arch->sp]);
}

/* A chain skips the caller of any function that has no frame record.  So it is
   followed for just as long as the rules show that each has one.  */
static Dwfl_Stop_Reason
step_by_chain (struct crossing *x, const struct dwfl_rule *rule)
{
  if (rule->kind == RULE_OUTERMOST)
    return DWFL_STOP_COMPLETE;
  if (x->link >= x->others.chain_depth)
    return DWFL_STOP_TRUNCATED;
  x->on_chain = true;
  if (!has_record (x->own.arch, rule))
    return (rule->stack_switch == SWITCH_GOROUTINE ? step_to_skipped (x)
						   : DWFL_STOP_TRUNCATED);
  Dwfl_Stop_Reason stop = resume (x, x->others.chain[x->link++],
				  x->walk->state.regs[x->own.arch->sp]);
  x->walk->state.activation = rule->signal;
  return rule->signal && stop != DWFL_STOP_ERROR ? WALK_ON : stop;
}

static Dwfl_Stop_Reason
step (struct crossing *x, const struct dwfl_rule *rule, size_t depth)
{
  if (x->on_chain)
    return step_by_chain (x, rule);

  struct sample_walk *walk = x->walk;
  const Ebl_Perf_Arch *arch = x->own.arch;
  Dwarf_Word fp;
  bool at_far_record = (x->link != 0 && state_get (&walk->state, arch->fp, &fp)
			&& fp == x->far_record
			&& (has_record (arch, rule)
			    || rule->stack_switch == SWITCH_GOROUTINE));
  /* A signal stack can be a variable on the stack that was interrupted.  */
  Dwarf_Addr sp = walk->state.regs[arch->sp];
  if (sp - walk->memory.base >= walk->memory.size)
    choose_copy (x, sp);

  Dwfl_Stop_Reason stop;
  if (rule->stack_switch == SWITCH_NONE
      || (rule->stack_switch == SWITCH_BY_REGISTER
	  && rule->cfa.base == arch->sp))
    stop = __libdwfl_walk_step (walk, rule, depth);
  else if (rule->stack_switch == SWITCH_BY_REGISTER)
    stop = step_by_register (x, rule);
  else
    stop = step_by_saved_sp (x, rule);

  return (at_far_record
		  && (stop == DWFL_STOP_TRUNCATED
		      || stop == DWFL_STOP_NO_UNWIND_INFO)
	      ? step_by_chain (x, rule)
	      : stop);
}

ssize_t internal_function
__libdwfl_walk_others (struct sample_walk *walk,
		       const Dwfl_Other_Stacks *others, Dwarf_Addr *pcs,
		       Dwfl_Frame_Detail *details, size_t max)
{
  struct crossing x = { .walk = walk, .own = walk->memory, .others = *others };
  find_far_record (&x);
  if (x.link == 0 && others->n_copies == 0)
    return 0;

  const struct frame_state *state = &walk->state;
  Dwfl_Unwound_Source source = DWFL_UNWOUND_INITIAL_FRAME;
  Dwfl_Stop_Reason stop
      = __libdwfl_walk_catch_up (walk, 0) ? WALK_ON : DWFL_STOP_ERROR;
  size_t depth = 0;
  while (stop == WALK_ON)
    {
      walk->state_depth = depth;
      const struct dwfl_rule *rule
	  = state_rule (walk->tracked, walk->ebl, state);
      stop = (rule == NULL   ? DWFL_STOP_ERROR
	      : depth == max ? DWFL_STOP_TOO_DEEP
			     : __libdwfl_walk_admit (walk, rule, depth));
      if (stop != WALK_ON)
	break;

      pcs[depth] = state->pc;
      if (details != NULL)
	details[depth]
	    = (Dwfl_Frame_Detail){ state->regs[x.own.arch->sp], source,
				   state->activation || rule->signal
				       || rule->entered };
      source = rule->kind == RULE_STEP ? rule->source : DWFL_UNWOUND_EBL;
      stop = step (&x, rule, depth++);
    }
  __libdwfl_walk_end (walk, stop);
  return stop == DWFL_STOP_ERROR ? -1 : (ssize_t) depth;
}
