/* Make the registers of a precise sample agree with each other.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "util/errors.h"
#include "walk/sample-format.h"

int
dwfl_perf_sample_retired (Dwfl *dwfl, Dwfl_Perf_Sample *sample,
			  Dwarf_Word *regs)
{
  if (dwfl == NULL)
    return -1;

  Dwfl_Perf_Sample given;
  struct sample_walk walk;
  if (tracker_result (__libdwfl_sample_in (&given, sample)) != 0
      || !__libdwfl_walk_begin (&walk, dwfl, &given))
    return -1;

  const Ebl_Perf_Layout *layout = &walk.tracked->format.layout;
  Dwarf_Addr pc = given.regs[layout->pc] & word_mask (walk.memory.arch);
  const struct dwfl_rule *rule
      = __libdwfl_rule (walk.tracked, walk.ebl, pc, LOOKUP_RETIRED);
  if (rule == NULL)
    return -1;
  if (rule->kind == RULE_DEAD_END)
    return 1;

  /* Where the code is not known, no rule goes by the stack pointer.  */
  sample->regs = memmove (regs, given.regs, given.n_regs * sizeof *regs);
  if (rule->kind == RULE_ADJUST)
    {
      size_t popped = MIN ((size_t) rule->cfa.offset, given.stack_size);
      regs[layout->pc] += rule->pc.offset;
      regs[layout->sp] += rule->cfa.offset;
      sample->stack_size -= popped;
      if (popped != 0)
	sample->stack = (const char *) given.stack + popped;
    }
  return 0;
}
