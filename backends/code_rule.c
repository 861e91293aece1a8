/* Finding an unwind rule by following the code to where it returns.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <stddef.h>
#include "code_walk.h"

/* An epilogue undoes whatever the function has done to its frame, so running
   on from PC with symbolic values shows where the caller's are.  */

#define MAX_INSNS 2500	  /* To find a caller.  */
#define LONG_INSNS 20000  /* To get through unrolled loops.  */
#define CONFIRM_INSNS 250 /* To look for a path that disagrees.  */

typedef struct
{
  bool found;
  bool certain;	  /* CALLER is from a path without doubts, which overrules
		     those with some.  */
  bool conflict;  /* Two paths disagree.  */
  bool outermost; /* A path leads to CFI that says so.  */
  bool returns;	  /* A path without doubts comes to a return.  */
  Code_Caller caller;
} Result;

/* Whether a frame with this CFA could have made PATH's calls.  */
static bool
fits_calls (const Code_Machine *machine, const Code_Path *path, Code_Value cfa)
{
  if (!code_comparable (cfa, path->call_sp))
    return true;
  int32_t size = cfa.offset - path->call_sp.offset;
  /* The next function would find just its return address.  Beyond that, Go
     and assembly align as they like, but with arguments on the stack it shows
     that a callee removed some.  */
  return (size > machine->word && !path->unbalanced
	  && (!machine->stack_arguments || size % CODE_CALL_ALIGN == 0));
}

static void
merge_caller (Result *result, const Code_Caller *caller)
{
  Code_Caller *known = &result->caller;
  /* One epilogue may go by the frame pointer, and another not.  */
  if (known->cfa.base != caller->cfa.base)
    return;
  if (!code_same_value (known->cfa, caller->cfa)
      || !code_same_value (known->pc, caller->pc))
    result->conflict = true;
  for (unsigned int reg = 0; reg < CODE_REGS; reg++)
    if (!code_same_value (known->regs[reg], caller->regs[reg]))
      known->regs[reg] = (Code_Value){ .kind = VALUE_UNKNOWN };
}

/* End PATH at a place where RULE holds.  */
static void
arrive (Code_Walk *walk, const Code_Path *path, const Ebl_Frame_Rule *rule,
	Result *result)
{
  Code_Caller caller;
  if (!code_state_caller (walk->machine, &path->state, rule, &caller)
      || !fits_calls (walk->machine, path, caller.cfa))
    return;
  if (result->found)
    {
      merge_caller (result, &caller);
      return;
    }
  result->found = true;
  result->certain = path->doubts == 0;
  result->caller = caller;
  if (walk->budget > CONFIRM_INSNS)
    walk->budget = CONFIRM_INSNS;
}

/* End PATH with the stack as on entry, but for PUSHED bytes.  */
static void
leave (Code_Walk *walk, const Code_Path *path, unsigned int pushed,
       Result *result)
{
  /* With no epilogue since a call, that was the last of its section, and has
     only run into the PLT.  */
  Code_Value sp = code_path_sp (walk, path);
  if (pushed != 0 && code_comparable (sp, path->call_sp)
      && sp.offset <= path->call_sp.offset)
    return;

  const Code_Machine *machine = walk->machine;
  Ebl_Frame_Rule rule;
  rule.nregs = 0;
  rule.cfa = (Ebl_Reg_Rule){ 0, EBL_RULE_REG, machine->sp, pushed };
  rule.pc = (Ebl_Reg_Rule){ 0, EBL_RULE_REG, machine->link, 0 };
  if (machine->link == CODE_NO_REG)
    {
      rule.cfa.offset += machine->word;
      rule.pc = (Ebl_Reg_Rule){ 0, EBL_RULE_AT_CFA, 0, -machine->word };
    }
  arrive (walk, path, &rule, result);
}

/* Whether PATH ends because CFI takes over.  */
static bool
meets_cfi (Code_Walk *walk, const Code_Path *path, Result *result)
{
  const Ebl_Code *code = walk->text->code;
  Ebl_Frame_Rule rule;
  if (!(path->jumped || path->after_call) || code->generated
      || !code->cfi_rule (code->arg, path->pc, &rule))
    return false;
  /* CFI that begins after a call is that of the next function.  */
  if (path->after_call || rule.signal)
    return true;
  if (rule.outermost)
    result->outermost |= path->doubts == 0;
  else if (rule.cfa.how == EBL_RULE_EXPR)
    return false; /* As in a PLT, whose code is plainer.  */
  else
    arrive (walk, path, &rule, result);
  return true;
}

/* Whether PATH has run an epilogue, so that an indirect jump is not that of
   a switch within the frame.  */
static bool
frame_is_gone (const Code_Walk *walk, const Code_Path *path)
{
  const Code_Machine *machine = walk->machine;
  /* There, arguments too are popped into any free register.  */
  if (machine->stack_arguments)
    return false;
  Code_Value sp = code_path_sp (walk, path);
  for (uint32_t regs = machine->saved | CODE_BIT (machine->link); regs != 0;
       regs &= regs - 1)
    {
      Code_Value value = path->state.regs[__builtin_ctz (regs)];
      if (value.kind == VALUE_MEMORY && sp.kind == VALUE_REG
	  && value.base == sp.base && value.offset >= 0
	  && value.offset < sp.offset)
	return true;
    }
  return false;
}

/* Whether the lax PATH ends because it has just made a frame record, or taken
   one down.  Generated code often leaves by ways that cannot be followed.  */
static bool
meets_record (Code_Walk *walk, const Code_Path *path, Result *result)
{
  const Code_Machine *machine = walk->machine;
  Code_Value sp = code_path_sp (walk, path),
	     fp = path->state.regs[machine->fp];
  if (!walk->lax || machine->link != CODE_NO_REG || sp.kind != VALUE_REG
      || walk->text->code->at_calls != NULL)
    return false;

  int32_t word = machine->word;
  if (sp.base == machine->sp && code_same_value (sp, fp))
    {
      Ebl_Frame_Rule rule
	  = { .cfa = { 0, EBL_RULE_REG, machine->fp, 2 * word },
	      .pc = { 0, EBL_RULE_AT_CFA, 0, -word },
	      .nregs = 1,
	      .regs[0] = { machine->fp, EBL_RULE_AT_CFA, 0, -2 * word } };
      arrive (walk, path, &rule, result);
      return true;
    }
  if (sp.base != machine->fp || sp.offset != word
      || !code_same_value (fp,
			   (Code_Value){ VALUE_MEMORY, machine->fp, 0, 0 }))
    return false;
  leave (walk, path, 0, result);
  return true;
}

/* Walk from PC, after the instruction FIRST.  */
static void
find_epilogues (Code_Walk *walk, GElf_Addr pc, const Code_Insn *first,
		Result *result)
{
  const Ebl_Code *code = walk->text->code;
  Code_Path path;
  code_walk_start (walk, &path, pc);
  bool more = code_walk_step (walk, &path, first);
  while (more && !(result->certain && path.doubts > 0))
    {
      if (meets_cfi (walk, &path, result)
	  || meets_record (walk, &path, result))
	{
	  more = code_walk_next (walk, &path);
	  continue;
	}
      Code_Insn insn;
      code_lift (walk->text, path.pc, &insn);
      if (insn.flow == CODE_RETURN)
	{
	  code_state_step (walk->machine, &path.state, &insn);
	  leave (walk, &path, 0, result);
	  result->returns |= path.doubts == 0;
	}
      else if (code->at_calls != NULL
	       && (code_is_call (&insn) || insn.flow == CODE_JUMP_INDIRECT))
	{
	  arrive (walk, &path, code->at_calls, result);
	  insn.flow = CODE_STOP;
	}
      else if (!code->generated
	       && (insn.flow == CODE_TAIL_CALL
		   || (insn.flow == CODE_JUMP_INDIRECT
		       && frame_is_gone (walk, &path))))
	leave (walk, &path, insn.extra, result);
      more = code_walk_step (walk, &path, &insn);
    }
  result->conflict |= (result->found && walk->sp_varies
		       && result->caller.cfa.base == walk->machine->sp);
}

/* Finish RULE for generated code, given the RESULT of a lax WALK.  That gets
   through the epilogues that go by the frame pointer, whatever the callees do.
   Others take code that keeps to the ABI.  The search for a prologue is not
   made, as it knows only those of native compilers.

   Code that returns with no frame record to take down has none, so even if its
   caller is not found, it gets a rule: one that leads nowhere.  */
static bool
generated_rule (Code_Walk *walk, GElf_Addr pc, const Code_Insn *first,
		Result *result, Ebl_Frame_Rule *rule)
{
  if (!result->found && walk->text->code->at_calls == NULL)
    {
      walk->lax = false;
      walk->budget = MAX_INSNS;
      find_epilogues (walk, pc, first, result);
    }
  if (!result->found || result->conflict)
    return !result->found && result->returns
	   && walk->text->code->at_calls == NULL;
  code_caller_rule (walk->machine, &result->caller, rule);
  return true;
}

bool
code_frame_rule (const Code_Machine *machine, const Ebl_Code *code,
		 GElf_Addr pc, bool activation, Ebl_Frame_Rule *rule)
{
  Code_Text text = { .machine = machine, .code = code };
  *rule = (Ebl_Frame_Rule){ .nregs = 0 };
  if (pc % machine->insn_align != 0)
    return false;
  if (machine->trampoline_rule (&text, pc, rule))
    return true;

  Code_Insn first = { .flow = CODE_NEXT, .next = pc };
  if (!activation)
    {
      Ebl_Call_Kind call = machine->call_before (code, pc, &first.target);
      if (call == EBL_CALL_NONE)
	return false;
      first.flow = call == EBL_CALL_DIRECT ? CODE_CALL : CODE_CALL_INDIRECT;
    }

  Code_Walk walk;
  walk.text = &text;
  walk.machine = machine;
  walk.budget = MAX_INSNS;
  walk.hurries = false;
  walk.lax = code->generated;
  Result result = { .found = false };
  find_epilogues (&walk, pc, &first, &result);
  if (code->generated)
    return generated_rule (&walk, pc, &first, &result, rule);

  /* The kernels of numerical libraries run on for thousands of instructions.
   */
  if (!result.found && walk.budget <= 0)
    {
      walk.budget = LONG_INSNS;
      walk.hurries = true;
      find_epilogues (&walk, pc, &first, &result);
      walk.hurries = false;
    }
  if (!result.found
      && (result.outermost || code_in_start_stub (&text, pc, activation)))
    {
      rule->outermost = true;
      return true;
    }
  if (result.conflict)
    return code_record_rule (&text, pc, activation, rule);
  if (!result.found)
    {
      walk.budget = MAX_INSNS;
      if (!code_prologue_caller (&walk, pc, activation, &result.caller))
	return code_record_rule (&text, pc, activation, rule);
    }
  code_caller_rule (machine, &result.caller, rule);
  return true;
}

Ebl_Effect
code_effect (const Code_Machine *machine, const Ebl_Code *code, GElf_Addr pc,
	     GElf_Addr *next)
{
  Code_Text text = { .machine = machine, .code = code };
  Code_Insn insn;
  code_lift (&text, pc, &insn);
  *next = insn.next;
  /* On i386, a system call may be a call of the vDSO.  */
  if (insn.flow == CODE_RETURN || insn.flow == CODE_STOP
      || insn.flow == CODE_SYSCALL)
    return EBL_RAN_UNKNOWN;
  if (insn.flow == CODE_NEXT)
    return EBL_RAN_ON;
  return code_is_call (&insn) ? EBL_RAN_CALL : EBL_RAN_JUMP;
}
