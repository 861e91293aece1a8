/* Looking into a function from its start.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "code_insn.h"

#define MAX_INSNS 96
#define MAX_TARGETS 16
#define MAX_FUNCTION_SIZE 16384
/* A jump that goes further is taken for a tail call.  */
#define MAX_INNER_JUMP 128

static bool
is_pc_thunk (Code_Text *text, GElf_Addr addr)
{
  Code_Insn insn;
  code_lift (text, addr, &insn);
  if (insn.nops != 1 || insn.ops[0].kind != CODE_LOAD)
    return false;
  code_lift (text, insn.next, &insn);
  return insn.flow == CODE_RETURN;
}

/* No call is passed, as it might not come back, unless it just fetches the
   program counter.  */
bool
code_calls_leaf (Code_Text *text, const Code_Insn *call, int *budget,
		 uint16_t *popped)
{
  *popped = 0;
  if (call->flow != CODE_CALL)
    return false;
  GElf_Addr addr = call->target;
  bool leaf = true;
  bool returns = false;
  GElf_Addr targets[MAX_TARGETS] = { addr };
  unsigned int ntargets = 1;
  unsigned int done = 1;

  for (unsigned int count = 0;
       count < MAX_INSNS
       && (leaf || (text->machine->stack_arguments && !returns));
       count++)
    {
      Code_Insn insn;
      code_lift (text, addr, &insn);
      --*budget;
      if (insn.flow == CODE_RETURN)
	{
	  *popped = insn.extra;
	  returns = true;
	}
      if (insn.flow == CODE_BRANCH || insn.flow == CODE_JUMP)
	{
	  unsigned int i = 0;
	  while (i < ntargets && targets[i] != insn.target)
	    i++;
	  if (i == ntargets && ntargets < MAX_TARGETS)
	    targets[ntargets++] = insn.target;
	}

      if (insn.flow == CODE_NEXT || insn.flow == CODE_PADDING
	  || insn.flow == CODE_BRANCH
	  || (insn.flow == CODE_CALL && text->machine->stack_arguments
	      && is_pc_thunk (text, insn.target)))
	addr = insn.next;
      else
	{
	  leaf &= !code_is_call (&insn);
	  if (done == ntargets)
	    break;
	  addr = targets[done++];
	}
    }
  return leaf && returns;
}

/* A function ends where no code falls through, and none has jumped past.  */
bool
code_in_function (const Code_Machine *machine, const Ebl_Code *code,
		  GElf_Addr start, GElf_Addr addr)
{
  Code_Text text = { .machine = machine, .code = code };
  GElf_Addr at = start, reached = start;
  while (reached < addr && addr - start < MAX_FUNCTION_SIZE)
    {
      Code_Insn insn;
      code_lift (&text, at, &insn);
      if (insn.flow == CODE_STOP || insn.next <= at)
	{
	  if (reached <= at)
	    return false;
	  at = reached;
	  continue;
	}
      if (insn.next > addr)
	return true;
      if ((insn.flow == CODE_BRANCH || insn.flow == CODE_JUMP)
	  && insn.target > reached
	  && insn.target - at < (insn.flow == CODE_JUMP ? MAX_INNER_JUMP
							: MAX_FUNCTION_SIZE))
	reached = insn.target;

      at = insn.next;
      if (at > reached
	  && (insn.flow == CODE_JUMP || insn.flow == CODE_JUMP_INDIRECT
	      || insn.flow == CODE_TAIL_CALL || insn.flow == CODE_RETURN))
	return false;
    }
  return reached >= addr;
}
