/* Unwind rules from the Go runtime's table of functions.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/file-go.h"
#include "rules/rule-source.h"

/* Before it makes up a call, Go pushes the link register in this much.  */
#define LINK_ROOM 16

/* Whether Go's signal handler enters the function NAME as if the interrupted
   instruction had called it.  */
static bool
is_injected (const char *name)
{
  return (strcmp (name, "runtime.sigpanic") == 0
	  || strcmp (name, "runtime.sigpanic0") == 0
	  || strcmp (name, "runtime.asyncPreempt") == 0
	  || strcmp (name, "runtime.debugCallV2") == 0);
}

/* Fill in RULE from FUNCTION's frame size, as if the stack pointer were where
   that says.  Returns false if the size is absurd.  */
static bool
go_rule (const Ebl_Perf_Arch *arch, const struct go_function *function,
	 Ebl_Frame_Rule *rule)
{
  *rule = (Ebl_Frame_Rule){ .signal = is_injected (function->name) };
  /* Go's own walks end at its signal handler, but a signal frame follows.  */
  rule->outermost = ((function->flags & GO_TOP_FRAME)
		     && strcmp (function->name, "runtime.sigtramp") != 0);
  if (rule->outermost)
    return true;
  int32_t size = function->frame_size;
  if (size > INT32_MAX - LINK_ROOM)
    return false;

  if (!arch->link_register)
    {
      rule->cfa = (Ebl_Reg_Rule){ 0, EBL_RULE_REG, arch->sp,
				  size + arch->word_size };
      rule->pc
	  = (Ebl_Reg_Rule){ arch->ra, EBL_RULE_AT_CFA, 0, -arch->word_size };
      return true;
    }

  /* The link register is saved at the bottom of a frame.  */
  int32_t cfa = size + (rule->signal ? LINK_ROOM : 0);
  rule->cfa = (Ebl_Reg_Rule){ 0, EBL_RULE_REG, arch->sp, cfa };
  rule->pc
      = (size > 0 ? (Ebl_Reg_Rule){ arch->ra, EBL_RULE_AT_CFA, 0, -cfa }
		  : (Ebl_Reg_Rule){ arch->ra, EBL_RULE_REG, arch->ra, 0 });
  if (rule->signal)
    rule->regs[rule->nregs++]
	= (Ebl_Reg_Rule){ arch->ra, EBL_RULE_AT_CFA, 0, -LINK_ROOM };
  return true;
}

static bool
is_x86_64 (const struct rule_compiler *c)
{
  return c->mod->shared->ehdr.e_machine == EM_X86_64;
}

static bool
is_named (const struct go_function *function, const char *name)
{
  return function->name != NULL && strcmp (function->name, name) == 0;
}

/* Return the function that is called directly just before PC, if any.  */
static struct go_function
callee (struct rule_compiler *c, GElf_Addr pc)
{
  struct go_function function = { .name = NULL };
  GElf_Addr target;
  if (c->arch->code_reader->call_before (&c->code.code, pc, &target)
      == EBL_CALL_DIRECT)
    __libdwfl_file_go_function (c->mod->shared, target, &function);
  return function;
}

/* Whether the call that returns to PC has left its goroutine for good, and
   runs the scheduler on the thread's stack.  */
static bool
enters_scheduler (struct rule_compiler *c, const struct go_function *function,
		  GElf_Addr pc)
{
  if (is_named (function, "runtime.mcall"))
    return callee (c, pc).name == NULL;
  if (!is_named (function, "runtime.newstack"))
    return false;
  struct go_function called = callee (c, pc);
  return (is_named (&called, "runtime.gopreempt_m")
	  || is_named (&called, "runtime.goschedImpl")
	  || is_named (&called, "runtime.preemptPark"));
}

/* Return how many indirect calls FUNCTION has up to PC, or -1 if it has a
   return before that.  */
static int
indirect_calls (struct rule_compiler *c, const struct go_function *function,
		GElf_Addr pc)
{
  int count = 0;
  for (GElf_Addr at = function->start; at < pc;)
    {
      Ebl_Effect effect
	  = c->arch->code_reader->effect (&c->code.code, at, &at);
      if (effect == EBL_RAN_UNKNOWN)
	return -1;
      count += effect == EBL_RAN_CALL && callee (c, at).name == NULL;
    }
  return count;
}

/* Return the switch that FUNCTION has made for the call that returns to PC.
   These are all in Go's runtime/asm_amd64.s.  */
static enum stack_switch
switch_at (struct rule_compiler *c, const struct go_function *function,
	   GElf_Addr pc)
{
  struct go_function called = callee (c, pc);
  if (is_named (function, "runtime.morestack"))
    return is_named (&called, "runtime.newstack") ? SWITCH_MORESTACK
						  : SWITCH_NONE;
  if (called.name != NULL
      && !is_named (&called, "runtime.asmcgocall_landingpad"))
    return SWITCH_NONE;

  /* Its other two calls attach a thread to the runtime, and detach it.  */
  if (is_named (function, "runtime.cgocallback"))
    return (indirect_calls (c, function, pc) == 2 ? SWITCH_CALLBACK
						  : SWITCH_NONE);
  /* What follows their return is for a caller that is on no goroutine.  */
  return ((is_named (function, "runtime.systemstack")
	   || is_named (function, "runtime.asmcgocall"))
		  && indirect_calls (c, function, pc) >= 0
	      ? SWITCH_GOROUTINE
	      : SWITCH_NONE);
}

static bool
no_cfi (void *arg __attribute__ ((unused)),
	GElf_Addr addr __attribute__ ((unused)),
	Ebl_Frame_Rule *rule __attribute__ ((unused)))
{
  return false;
}

/* Go's CFI says no more than its table, so keep it from the code reader.  */
static bool
read_code (struct rule_compiler *c, GElf_Addr pc, bool activation,
	   Ebl_Frame_Rule *rule)
{
  Ebl_Code code = c->code.code;
  code.cfi_rule = no_cfi;
  return (c->arch->code_reader->frame_rule (&code, pc, activation, rule)
	  && !rule->outermost);
}

/* Set C's rule for FUNCTION, which moves its stack pointer in ways that the
   table does not show.  PLAIN is the rule where it has not done that.  */
static void
moved_frame (struct rule_compiler *c, const struct go_function *function,
	     const Ebl_Frame_Rule *plain, GElf_Addr pc, bool activation)
{
  c->rule->kind = RULE_DEAD_END;
  if (!is_x86_64 (c))
    return;
  c->rule->stack_switch = activation ? 0 : switch_at (c, function, pc);
  if (c->rule->stack_switch != SWITCH_NONE)
    {
      c->rule->cfa = plain->cfa;
      c->rule->pc = plain->pc;
      c->rule->has_record = function->frame_size > 0;
      return;
    }
  if (!activation && is_named (function, "runtime.cgocallback"))
    {
      __libdwfl_set_rule (c, plain, DWFL_UNWOUND_DWARF_CFI);
      return;
    }

  /* To call the vDSO or C, it keeps the stack pointer in a register that those
     preserve.  The code has to agree with the table on the frame.  */
  Ebl_Frame_Rule read;
  bool framed = function->frame_size > 0;
  if (!read_code (c, pc, activation, &read) || read.cfa.how != EBL_RULE_REG
      || (read.cfa.base == c->arch->fp
	      ? !framed || read.cfa.offset != 2 * c->arch->word_size
	      : read.cfa.offset != plain->cfa.offset))
    return;
  __libdwfl_set_rule (c, &read, DWFL_UNWOUND_EBL);
  c->rule->stack_switch = SWITCH_BY_REGISTER;
  c->rule->has_record = framed && !activation;
}

/* Whether the code has a rule that the table lacks, for a return from a signal
   handler or for the registers of a caller in C.  */
static bool
read_rule (struct rule_compiler *c, const struct go_function *function,
	   GElf_Addr pc, bool activation, Ebl_Frame_Rule *rule)
{
  bool from_c = !c->arch->link_register && is_named (function, "crosscall2");
  return ((from_c
	   || ((function->flags & GO_ASSEMBLY) && function->frame_size == 0))
	  && read_code (c, pc, activation, rule) && (from_c || rule->signal));
}

GElf_Addr internal_function
__libdwfl_go_switch_site (struct rule_compiler *c, GElf_Addr start)
{
  struct go_function function, here;
  if (!is_x86_64 (c)
      || __libdwfl_file_go_function (c->mod->shared, start, &function)
      || function.name == NULL || !startswith (function.name, "runtime."))
    return 0;

  GElf_Addr site = 0;
  for (GElf_Addr at = start, next;; at = next)
    {
      __libdwfl_file_go_function (c->mod->shared, at, &here);
      if (here.name != function.name || here.frame_size < 0)
	return site;
      Ebl_Effect effect
	  = c->arch->code_reader->effect (&c->code.code, at, &next);
      if (next <= at)
	return 0;
      if (effect != EBL_RAN_CALL)
	continue;
      here = callee (c, next);
      if (!is_named (&here, "runtime.systemstack")
	  && !is_named (&here, "runtime.asmcgocall"))
	continue;
      if (site != 0)
	return 0;
      site = next;
    }
}

/* Go's CFI is made from its runtime's table, but leaves out which functions
   are outermost and which switch stacks, and so leads on to stale words.  Use
   the table itself.  No function ends in a call, so a return address will do
   as it is.  */
bool
__libdwfl_go_source (struct rule_compiler *c, GElf_Addr pc, bool activation)
{
  struct go_function function;
  c->code.error = __libdwfl_file_go_function (c->mod->shared, pc, &function);
  if (function.frame_size < 0)
    return false;

  /* On x86_64, a function that has a frame makes its calls with a record at
     the top of that.  */
  const Ebl_Perf_Arch *arch = c->arch;
  bool record = is_x86_64 (c) && !activation && function.frame_size > 0;
  Ebl_Frame_Rule rule;
  if (read_rule (c, &function, pc, activation, &rule))
    __libdwfl_set_rule (c, &rule, DWFL_UNWOUND_EBL);
  else if (!activation && enters_scheduler (c, &function, pc))
    set_outermost (c, false);
  else if (!go_rule (arch, &function, &rule))
    c->rule->kind = RULE_DEAD_END;
  else if ((function.flags & GO_WRITES_SP) && !rule.outermost)
    moved_frame (c, &function, &rule, pc, activation);
  else
    {
      if (record && !rule.outermost)
	rule.regs[rule.nregs++] = (Ebl_Reg_Rule){ arch->fp, EBL_RULE_AT_CFA, 0,
						  -2 * arch->word_size };
      __libdwfl_set_rule (c, &rule, DWFL_UNWOUND_DWARF_CFI);
      c->rule->has_record = record;
    }
  return true;
}
