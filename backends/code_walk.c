/* Following every path through a function.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <string.h>
#include "code_walk.h"

/* A longer jump is taken to leave a section of cold blocks, where
   neighbours belong to different functions.  */
#define NEAR_JUMP 2048
/* So is a longer run of calls in doubt with no jump between them.  */
#define MAX_RUN 24

void
code_walk_start (Code_Walk *walk, Code_Path *path, GElf_Addr pc)
{
  walk->sp_varies = false;
  walk->npending = 0;
  walk->nseen = 0;
  memset (walk->seen, 0, sizeof walk->seen);
  *path = (Code_Path){ .pc = pc, .pushed = true };
  code_state_init (&path->state);
}

/* Leave PATH for later, in place of a more doubtful one if need be.  */
static void
defer (Code_Walk *walk, const Code_Path *path)
{
  unsigned int at = walk->npending;
  if (at < CODE_MAX_PENDING)
    walk->npending++;
  else
    {
      at = 0;
      for (unsigned int i = 1; i < CODE_MAX_PENDING; i++)
	if (walk->pending[i].doubts > walk->pending[at].doubts)
	  at = i;
      if (walk->pending[at].doubts < path->doubts)
	return;
    }
  walk->pending[at] = *path;
}

bool
code_walk_next (Code_Walk *walk, Code_Path *path)
{
  if (walk->npending == 0 || walk->budget <= 0)
    return false;
  unsigned int best = 0;
  for (unsigned int i = 1; i < walk->npending; i++)
    if (walk->pending[i].doubts <= walk->pending[best].doubts)
      best = i;
  *path = walk->pending[best];
  if (best != --walk->npending)
    walk->pending[best] = walk->pending[walk->npending];
  return true;
}

/* Whether PATH is the first to come to its jump.  */
static bool
first_visit (Code_Walk *walk, const Code_Path *path)
{
  uint32_t key = (uint32_t) path->pc | UINT32_C (1) << 31;
  Code_Value sp = code_path_sp (walk, path);
  unsigned int i = key * UINT32_C (2654435761) >> 24;
  for (; walk->seen[i %= CODE_MAX_SEEN].key != 0; i++)
    if (walk->seen[i].key == key)
      {
	Code_Value first = walk->seen[i].sp;
	/* One that is out of alignment after more calls has merely run into a
	   function that jumps to this one.  */
	bool strayed = (path->doubts > walk->seen[i].doubts
			&& code_comparable (first, sp)
			&& (first.offset - sp.offset) % CODE_CALL_ALIGN != 0);
	if (first.kind == VALUE_REG && first.base == walk->machine->sp
	    && !code_same_value (first, sp) && !strayed
	    && !(walk->lax && sp.kind == VALUE_UNKNOWN))
	  walk->sp_varies = true;
	return false;
      }
  if (walk->nseen == CODE_MAX_SEEN * 7 / 8)
    return false;
  walk->nseen++;
  walk->seen[i].key = key;
  walk->seen[i].doubts = path->doubts;
  walk->seen[i].sp = sp;
  return true;
}

/* Whether PATH's stack is no higher than SP.  */
static bool
is_within (const Code_Walk *walk, const Code_Path *path, Code_Value sp)
{
  Code_Value now = code_path_sp (walk, path);
  return code_comparable (now, sp) && now.offset <= sp.offset;
}

/* Take PATH past INSN, a call.  Return false if it ends or has to wait.  */
static bool
pass_call (Code_Walk *walk, Code_Path *path, const Code_Insn *insn)
{
  const Code_Machine *machine = walk->machine;
  Code_Value sp = code_path_sp (walk, path);
  uint16_t popped;
  Code_Insn next;
  code_lift (walk->text, insn->next, &next);
  bool leaf = code_calls_leaf (walk->text, insn, &walk->budget, &popped);

  /* A thunk may be called before the CFA has left its register.  */
  uint32_t kept = machine->saved | CODE_BIT (machine->sp)
		  | (leaf ? machine->realign : 0);
  code_state_clobber (&path->state, ~kept);
  path->state.regs[machine->sp] = code_value_add (sp, popped);
  path->pc = insn->next;
  path->after_call = true;
  if (leaf && next.flow != CODE_PADDING)
    return true;

  if (code_comparable (sp, path->call_sp)
      && (sp.offset - path->call_sp.offset) % CODE_CALL_ALIGN != 0)
    return false;
  if (sp.kind == VALUE_REG
      && (!code_comparable (sp, path->call_sp)
	  || sp.offset > path->call_sp.offset))
    path->call_sp = sp;
  if (machine->stack_arguments && path->arguments_sp.kind != VALUE_REG
      && path->pushed)
    path->arguments_sp = sp;
  path->doubts++;
  if (++path->run > MAX_RUN || walk->hurries)
    return false;
  defer (walk, path);
  return false;
}

/* Take PATH along INSN, a jump or branch.  Return false if it ends.  */
static bool
pass_jump (Code_Walk *walk, Code_Path *path, const Code_Insn *insn)
{
  if (!first_visit (walk, path))
    return false;
  path->run = 0;
  path->pushed &= insn->flow == CODE_JUMP;
  bool backward = insn->target <= path->pc;
  bool may_jump = (!is_within (walk, path, path->call_sp)
		   || insn->target - path->pc + NEAR_JUMP <= 2 * NEAR_JUMP);

  /* Go round a loop at once, to see whether it moves the stack.  */
  bool jump_now
      = may_jump && (insn->flow == CODE_JUMP || backward || walk->hurries);
  if (insn->flow == CODE_BRANCH && may_jump)
    {
      path->pc = jump_now ? insn->next : insn->target;
      path->jumped = !jump_now;
      defer (walk, path);
    }
  path->pc = jump_now ? insn->target : insn->next;
  path->jumped = jump_now;
  return jump_now || insn->flow == CODE_BRANCH;
}

static bool
is_exit (const Code_Machine *machine, Code_Value number)
{
  return (number.kind == VALUE_CONST
	  && (number.offset == machine->sys_exit
	      || number.offset == machine->sys_exit_group));
}

/* Whether INSN shows that PATH has run into another function.  */
static bool
saves_lost_link (const Code_Walk *walk, const Code_Path *path,
		 const Code_Insn *insn)
{
  unsigned int link = walk->machine->link;
  for (const Code_Op *op = insn->ops; op < insn->ops + insn->nops; op++)
    if (link != CODE_NO_REG && op->kind == CODE_STORE && op->reg == link)
      return path->doubts > 0 && path->state.regs[link].kind == VALUE_UNKNOWN;
  return false;
}

static bool
advance (Code_Walk *walk, Code_Path *path, const Code_Insn *insn)
{
  const Code_Machine *machine = walk->machine;
  Code_Value sp = code_path_sp (walk, path);
  if ((path->after_call && insn->landing) || saves_lost_link (walk, path, insn)
      || (insn->flow == CODE_SYSCALL
	  && is_exit (machine, path->state.regs[machine->syscall_reg]))
      || !code_state_step (machine, &path->state, insn))
    return false;
  if (!code_same_value (sp, code_path_sp (walk, path)))
    path->pushed = insn->ops[0].kind == CODE_STORE;
  path->jumped = false;
  path->after_call &= insn->flow == CODE_PADDING;

  /* Compilers remove the arguments of a call that returns before the next
     jump or label, or together with those of later calls.  */
  if (!is_within (walk, path, path->arguments_sp))
    path->arguments_sp = (Code_Value){ .kind = VALUE_UNKNOWN };
  else if (insn->flow == CODE_BRANCH || insn->flow == CODE_JUMP
	   || insn->flow == CODE_PADDING
	   || (!is_within (walk, path, sp)
	       && code_same_value (code_path_sp (walk, path),
				   path->arguments_sp)))
    path->unbalanced = true;

  switch (insn->flow)
    {
    case CODE_BRANCH:
    case CODE_JUMP:
      return pass_jump (walk, path, insn);
    case CODE_CALL:
    case CODE_CALL_INDIRECT:
      if (!walk->lax)
	return pass_call (walk, path, insn);
      code_state_clobber (&path->state, ~machine->saved);
      path->doubts = 1;
      path->pc = insn->next;
      return true;
    case CODE_NEXT:
    case CODE_PADDING:
    case CODE_SYSCALL:
      path->pc = insn->next;
      return true;
    default:
      return false;
    }
}

bool
code_walk_step (Code_Walk *walk, Code_Path *path, const Code_Insn *insn)
{
  return (--walk->budget > 0
	  && (advance (walk, path, insn) || code_walk_next (walk, path)));
}
