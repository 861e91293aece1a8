/* The ends of a stack: start stubs, signal frames and thrown exceptions.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "code_insn.h"

/* A stub is a short run of instructions, and PC may be anywhere in it.  So
   each address shortly before PC is tried as its start.  */
#define LOOK_BACK 64
#define MAX_INSNS 32

typedef struct
{
  GElf_Addr pc;
  bool activation;
} Position;

/* Whether INSN, at ADDR, is the one that is running at POSITION.  */
static bool
is_running (const Code_Insn *insn, GElf_Addr addr, Position position)
{
  return position.activation
	     ? addr == position.pc
	     : code_is_call (insn) && insn->next == position.pc;
}

static bool
sets_constant (const Code_Insn *insn, unsigned int reg, int32_t value)
{
  return (insn->nops == 1 && insn->ops[0].kind == CODE_CONST
	  && insn->ops[0].reg == reg && insn->ops[0].imm == value);
}

/* A program's entry clears the frame pointer and resets the frame, leaving
   no way back, and then calls.  The dynamic linker's makes calls before
   that too, and resets first.  That order tells it from a function that ends
   in a call and happens to lie before a program's entry.  */
static bool
is_entry (Code_Text *text, GElf_Addr addr, Position position)
{
  const Code_Machine *machine = text->machine;
  bool has_pc = false;
  bool called = false;
  bool cleared = false;
  bool reset = false;
  for (unsigned int count = 0; count < MAX_INSNS; count++)
    {
      Code_Insn insn;
      code_lift (text, addr, &insn);
      has_pc |= is_running (&insn, addr, position);
      int budget = 0;
      uint16_t popped;
      if (cleared && reset && machine->stack_arguments
	  && code_calls_leaf (text, &insn, &budget, &popped))
	insn.flow = CODE_NEXT; /* It fetches the program counter.  */
      bool call = code_is_call (&insn);
      if (cleared && reset && (call || insn.flow == CODE_JUMP))
	return has_pc;
      if (!call && insn.flow != CODE_NEXT)
	return false;
      addr = insn.next;
      called |= call;
      reset |= insn.resets_frame;
      if (sets_constant (&insn, machine->fp, 0))
	{
	  if (called && !reset)
	    return false;
	  cleared = true;
	}
    }
  return false;
}

/* Whether the code at ADDR calls through a pointer and then makes a system
   call, as a new thread does to run and to exit.  If so, *HAS_PC tells whether
   it holds POSITION.  */
static bool
runs_and_exits (Code_Text *text, GElf_Addr addr, Position position,
		bool *has_pc)
{
  *has_pc = false;
  bool called = false;
  for (unsigned int count = 0; count < MAX_INSNS / 2; count++)
    {
      Code_Insn insn;
      code_lift (text, addr, &insn);
      *has_pc |= is_running (&insn, addr, position);
      if (insn.flow == CODE_SYSCALL)
	return called;
      if (insn.flow == CODE_CALL_INDIRECT)
	called = true;
      else if (insn.flow != CODE_NEXT)
	return false;
      addr = insn.next;
    }
  return false;
}

typedef enum
{
  NOT_IN_CLONE,
  IN_BOTH_THREADS,
  IN_NEW_THREAD,
} Clone_Part;

/* clone is a system call, and at once a branch on its result.  If that call is
   at ADDR, tell which part of what follows holds POSITION.  */
static Clone_Part
clone_part (Code_Text *text, GElf_Addr addr, Position position)
{
  Code_Insn insn;
  code_lift (text, addr, &insn);
  if (insn.flow != CODE_SYSCALL)
    return NOT_IN_CLONE;

  bool passed = false;
  for (unsigned int count = 0; count < 6; count++)
    {
      addr = insn.next;
      code_lift (text, addr, &insn);
      passed |= is_running (&insn, addr, position);

      bool has_pc;
      if (insn.flow == CODE_BRANCH
	  && (runs_and_exits (text, insn.next, position, &has_pc)
	      || runs_and_exits (text, insn.target, position, &has_pc)))
	return has_pc	? IN_NEW_THREAD
	       : passed ? IN_BOTH_THREADS
			: NOT_IN_CLONE;
      if (insn.flow != CODE_BRANCH && insn.flow != CODE_NEXT)
	break;
    }
  return NOT_IN_CLONE;
}

bool
code_after_clone (const Code_Machine *machine, const Ebl_Code *code,
		  GElf_Addr pc)
{
  Code_Text text = { .machine = machine, .code = code };
  for (GElf_Addr addr = pc < LOOK_BACK / 2 ? 0 : pc - LOOK_BACK / 2; addr < pc;
       addr += machine->insn_align)
    if (clone_part (&text, addr, (Position){ pc, true }) == IN_BOTH_THREADS)
      return true;
  return false;
}

bool
code_in_start_stub (Code_Text *text, GElf_Addr pc, bool activation)
{
  Position position = { pc, activation };
  for (GElf_Addr addr = pc < LOOK_BACK ? 0 : pc - LOOK_BACK;;
       addr += text->machine->insn_align)
    {
      if (is_entry (text, addr, position)
	  || clone_part (text, addr, position) == IN_NEW_THREAD)
	return true;
      if (addr == pc)
	return false;
    }
}

/* Whether INSN moves the stack by an amount that no ordinary epilogue does. */
static bool
cuts_stack (const Code_Machine *machine, const Code_Insn *insn)
{
  uint32_t ordinary = machine->saved | CODE_BIT (machine->sp);
  bool cuts = false;
  for (const Code_Op *op = insn->ops; op < insn->ops + insn->nops; op++)
    cuts |= (op->reg == machine->sp
	     && (op->kind == CODE_INDEX
		 || (op->kind == CODE_MOVE
		     && !(ordinary & CODE_BIT (op->base)))));
  return cuts;
}

/* libgcc's functions end with a call that overwrites what they have saved, at
   once another that is a hook for debuggers, and that epilogue.  */
bool
code_enters_handler (const Code_Machine *machine, const Ebl_Code *code,
		     GElf_Addr pc)
{
  Code_Text text = { .machine = machine, .code = code };
  Code_Insn insn;
  /* Once the stack is cut, only a pop and a jump are left.  */
  for (GElf_Addr back = 4; back > 0; back -= machine->insn_align)
    {
      code_lift (&text, pc - back, &insn);
      if (cuts_stack (machine, &insn) && pc - insn.next <= 1)
	return true;
    }

  bool may_call = true;
  for (unsigned int count = 0; count < 2 * MAX_INSNS; count++)
    {
      code_lift (&text, pc, &insn);
      if (cuts_stack (machine, &insn))
	return true;
      if (insn.flow == CODE_BRANCH || (insn.flow == CODE_CALL && may_call))
	may_call = false;
      else if (insn.flow != CODE_NEXT && insn.flow != CODE_PADDING
	       && insn.flow != CODE_JUMP)
	return false;
      pc = insn.flow == CODE_JUMP ? insn.target : insn.next;
    }
  return false;
}

void
code_signal_rule (const Code_Machine *machine, int32_t offset,
		  const uint8_t *regs, size_t nregs, size_t pc_index,
		  Ebl_Frame_Rule *rule)
{
  rule->signal = true;
  rule->pc = (Ebl_Reg_Rule){ 0, EBL_RULE_AT_REG, machine->sp,
			     offset + (int32_t) pc_index * machine->word };
  for (size_t i = 0; i < nregs; i++, offset += machine->word)
    {
      Ebl_Reg_Rule saved = { regs[i], EBL_RULE_AT_REG, machine->sp, offset };
      if (regs[i] == machine->sp)
	rule->cfa = saved;
      else
	rule->regs[rule->nregs++] = saved;
    }
}
