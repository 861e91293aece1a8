/* Unwind rules from the Go runtime's table of functions.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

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

/* Fill in RULE from FUNCTION, whose frame size is known.  Returns false if its
   caller cannot be found.  */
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
  if ((function->flags & GO_WRITES_SP) || size > INT32_MAX - LINK_ROOM)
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

/* Go's CFI is made from its runtime's table, but leaves out which functions
   are outermost and which switch stacks, and so leads on to stale words.  Use
   the table itself.  No function ends in a
   call, so a return address will do as it is.  */
bool
__libdwfl_go_source (struct rule_compiler *c, GElf_Addr pc, bool activation)
{
  struct go_function function;
  c->code.error = __libdwfl_file_go_function (c->mod->shared, pc, &function);
  if (function.frame_size < 0)
    return false;

  Ebl_Frame_Rule rule;
  if ((function.flags & GO_ASSEMBLY) && function.frame_size == 0
      && c->arch->code_reader->frame_rule (&c->code.code, pc, activation,
					   &rule)
      && rule.signal)
    __libdwfl_set_rule (c, &rule, DWFL_UNWOUND_EBL);
  else if (go_rule (c->arch, &function, &rule))
    __libdwfl_set_rule (c, &rule, DWFL_UNWOUND_DWARF_CFI);
  else
    c->rule->kind = RULE_DEAD_END;
  return true;
}
