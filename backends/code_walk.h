/* Following every path through a function.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CODE_WALK_H
#define _CODE_WALK_H 1

#include "code_state.h"

/* The danger is a call that does not return: what follows it is some other
   code, with some other frame.  A call is in doubt unless its callee is a
   plain leaf.  Paths with the fewest such calls go first, and they must keep
   the stack as the ABI demands at a call.  That exposes a fall into the next
   function, which finds the stack a word out of alignment or the link
   register lost.  */

#define CODE_CALL_ALIGN 16
#define CODE_MAX_PENDING 14
#define CODE_MAX_SEEN 256

typedef struct
{
  GElf_Addr pc;
  /* The highest stack pointer at a call in doubt, and that at one whose
     arguments are yet to be removed.  */
  Code_Value call_sp;
  Code_Value arguments_sp;
  uint16_t doubts; /* How many calls in doubt were passed.  */
  uint8_t run;	   /* How many of them since the last jump.  */
  bool jumped;	   /* PC is the target of a jump.  */
  bool after_call; /* Only padding lies between a call and PC.  */
  bool pushed;	   /* The top of the stack may be an argument.  */
  bool unbalanced; /* Arguments stayed, so the stack pointer may be off.  */
  Code_State state;
} Code_Path;

typedef struct
{
  Code_Text *text;
  const Code_Machine *machine;
  int budget;	  /* How many more instructions may be read.  */
  bool sp_varies; /* Two paths meet with different stack pointers.  */
  bool hurries;	  /* It takes forward branches first, and passes no call in
		     doubt.  */
  bool lax;	  /* Any callee may remove arguments from the stack.  */
  unsigned int npending;
  unsigned int nseen;
  struct
  {
    uint32_t key; /* Zero if free.  */
    uint16_t doubts;
    Code_Value sp;
  } seen[CODE_MAX_SEEN];
  Code_Path pending[CODE_MAX_PENDING];
} Code_Walk;

static inline Code_Value
code_path_sp (const Code_Walk *walk, const Code_Path *path)
{
  return path->state.regs[walk->machine->sp];
}

/* Forget WALK's paths, and make PATH a new one at PC.  */
extern void code_walk_start (Code_Walk *walk, Code_Path *path, GElf_Addr pc)
    attribute_hidden;

/* Take PATH past INSN.  If it ends or has to wait, make PATH another one.
   Return false if there is none, or the budget is spent.  */
extern bool code_walk_step (Code_Walk *walk, Code_Path *path,
			    const Code_Insn *insn) attribute_hidden;

/* End PATH, and otherwise do the same.  */
extern bool code_walk_next (Code_Walk *walk, Code_Path *path) attribute_hidden;

/* Find the caller at PC from the prologue of its function.  */
extern bool code_prologue_caller (Code_Walk *walk, GElf_Addr pc,
				  bool activation, Code_Caller *caller)
    attribute_hidden;

#endif /* code_walk.h */
