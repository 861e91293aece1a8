/* Finding the caller of a function that has no epilogue in reach.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "code_walk.h"

/* Nothing says where a function starts, so each place shortly before PC
   where another can end is tried.  It is a start if a prologue follows, and
   leads to PC and on to a call that has the stack aligned.  From the middle
   of a function that would be a word off, or the link register not saved.  */

#define LOOK_BACK 1536
/* Decoding from any byte falls into step within this many instructions.  */
#define SYNC_INSNS 6
#define PROLOGUE_INSNS 12
#define MAX_ENTRIES 8
#define FUNCTION_ALIGN 16

typedef struct
{
  GElf_Addr addr;
  /* It is not placed like the functions among cold blocks, where the code
     after a call is often another function's.  */
  bool hot;
} Entry;

/* Whether the code at ADDR begins by lowering the stack.  */
static bool
is_prologue (Code_Walk *walk, GElf_Addr addr)
{
  const Code_Machine *machine = walk->machine;
  for (unsigned int count = 0; count < PROLOGUE_INSNS; count++)
    {
      Code_Insn insn;
      code_lift (walk->text, addr, &insn);
      walk->budget--;
      if (insn.flow != CODE_NEXT && insn.flow != CODE_BRANCH
	  && !(insn.flow == CODE_CALL && machine->stack_arguments))
	break;
      for (const Code_Op *op = insn.ops; op < insn.ops + insn.nops; op++)
	if (op->kind == CODE_STORE && op->base == machine->sp
	    && machine->stack_arguments
	    && !(machine->saved & CODE_BIT (op->reg)))
	  return false;
	else if (op->kind != CODE_STORE && op->reg == machine->sp)
	  return (op->imm < 0
		  && (op->kind == CODE_INDEX
		      || (op->kind == CODE_MOVE && op->base == op->reg)));
      addr = insn.next;
    }
  return false;
}

/* Return the first address of the code from which to read on to PC.  */
static GElf_Addr
sweep_start (Code_Walk *walk, GElf_Addr pc, bool *segment_start)
{
  GElf_Addr back = 0;
  for (GElf_Addr step = 1024; step >= walk->machine->insn_align; step /= 2)
    {
      size_t size = 1;
      if (back + step <= LOOK_BACK && back + step <= pc)
	{
	  code_bytes (walk->text, pc - back - step, &size);
	  back += step * size;
	}
    }
  *segment_start = back < LOOK_BACK;
  return pc - back;
}

/* Store the likely entries up to PC in the ring ENTRIES, and return how many
   there were.  */
static unsigned int
find_entries (Code_Walk *walk, GElf_Addr pc, Entry *entries)
{
  const Code_Machine *machine = walk->machine;
  bool ended;
  GElf_Addr addr = sweep_start (walk, pc, &ended);
  unsigned int unsynced = ended ? 0 : SYNC_INSNS;
  unsigned int count = 0;
  bool bare_call = false; /* A call with no padding after it.  */
  while (addr < pc)
    {
      /* Some linkers pad with zeros, which are no whole x86 instructions.  */
      size_t size = 1;
      if (ended && machine->insn_align == 1
	  && *code_bytes (walk->text, addr, &size) == 0)
	{
	  addr++;
	  bare_call = false;
	  continue;
	}

      Code_Insn insn;
      code_lift (walk->text, addr, &insn);
      walk->budget--;
      if (insn.flow != CODE_PADDING)
	{
	  /* What looks like a prologue may push the next call's arguments.  */
	  if (ended && unsynced == 0
	      && !(bare_call && machine->stack_arguments)
	      && is_prologue (walk, addr))
	    entries[count++ % MAX_ENTRIES]
		= (Entry){ addr, addr % FUNCTION_ALIGN == 0 && !bare_call };
	  ended = (insn.flow != CODE_NEXT && insn.flow != CODE_BRANCH
		   && insn.flow != CODE_SYSCALL);
	}
      bare_call = code_is_call (&insn);
      unsynced -= unsynced > 0;
      addr = insn.next > addr ? insn.next : addr + 1;
    }
  return addr == pc ? count : 0;
}

/* Whether PATH has a frame from which it may call.  */
static bool
can_call (const Code_Walk *walk, const Code_Path *path)
{
  const Code_Machine *machine = walk->machine;
  Code_Value sp = code_path_sp (walk, path);
  return (code_comparable (sp, path->call_sp) && sp.offset < 0
	  && (sp.offset - path->call_sp.offset) % CODE_CALL_ALIGN == 0
	  && (machine->link == CODE_NO_REG
	      || (path->state.spilled[1] & CODE_BIT (machine->link))));
}

/* PATH is at INSN, the call or instruction whose caller is wanted.  */
static bool
take_caller (const Code_Walk *walk, Code_Path *path, const Entry *entry,
	     const Code_Insn *insn, bool activation, Code_Caller *caller)
{
  const Code_Machine *machine = walk->machine;
  if (!activation)
    code_state_clobber (&path->state, CODE_BIT (machine->link));
  if (!code_state_entry_caller (machine, &path->state, caller))
    return false;
  if (caller->cfa.base == machine->fp)
    return true;
  if (path->arguments_sp.kind == VALUE_REG
      || (!activation && !can_call (walk, path)))
    return false;
  /* Cold blocks make few calls through pointers.  */
  return (path->doubts == 0 || entry->hot || machine->link != CODE_NO_REG
	  || (path->doubts == 1 && insn->flow == CODE_CALL_INDIRECT));
}

/* Whether PATH has fallen out of a call into one of the ENTRIES.  */
static bool
falls_into_entry (const Code_Path *path, const Entry *entries)
{
  for (unsigned int i = 0; path->after_call && i < MAX_ENTRIES; i++)
    if (entries[i].addr == path->pc)
      return true;
  return false;
}

static bool
walk_from (Code_Walk *walk, const Entry *entries, const Entry *entry,
	   GElf_Addr pc, bool activation, Code_Caller *caller)
{
  const Code_Machine *machine = walk->machine;
  Code_Path path;
  code_walk_start (walk, &path, entry->addr);
  path.call_sp
      = code_value_add (code_path_sp (walk, &path),
			machine->link == CODE_NO_REG ? machine->word : 0);
  bool reached = false;
  bool calls = false;
  bool more = true;
  while (more && !(reached && calls))
    {
      Code_Insn insn;
      code_lift (walk->text, path.pc, &insn);
      if (path.pc - entry->addr > 2 * LOOK_BACK || path.unbalanced
	  || falls_into_entry (&path, entries))
	{
	  more = code_walk_next (walk, &path);
	  continue;
	}
      if (!reached
	  && (activation ? path.pc == pc
			 : code_is_call (&insn) && insn.next == pc))
	{
	  if (!take_caller (walk, &path, entry, &insn, activation, caller))
	    return false;
	  reached = true;
	  /* PC may be in the next function, so only what follows it counts. */
	  if (path.doubts > 0
	      && (activation || caller->cfa.base == machine->sp))
	    {
	      calls = false;
	      walk->npending = 0;
	    }
	}
      uint16_t popped;
      calls |= (code_is_call (&insn) && can_call (walk, &path)
		&& !(machine->stack_arguments
		     && code_calls_leaf (walk->text, &insn, &walk->budget,
					 &popped)));
      more = code_walk_step (walk, &path, &insn);
    }
  return reached && calls
	 && !(walk->sp_varies && caller->cfa.base == machine->sp);
}

bool
code_prologue_caller (Code_Walk *walk, GElf_Addr pc, bool activation,
		      Code_Caller *caller)
{
  Entry entries[MAX_ENTRIES] = { { 0 } };
  unsigned int count = find_entries (walk, pc, entries);
  for (unsigned int i = 1; i <= count && i <= MAX_ENTRIES && walk->budget > 0;
       i++)
    if (walk_from (walk, entries, &entries[(count - i) % MAX_ENTRIES], pc,
		   activation, caller))
      return true;
  return false;
}
