/* Crossing generated code whose frame size only the stack shows.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include "hidden-frame.h"

bool
cross_hidden_frame (struct gaps *gaps, struct stack *stack,
		    bool (*walk) (void *arg, struct stack *stack), void *arg)
{
  Dwfl_Mapping_Info info;
  if (stack->depth == 0 || !stack_mapping (stack, stack->depth - 1, &info)
      || info.name != NULL)
    return true;
  const struct runtime *runtime
      = runtimes[runtime_of_process (gaps, stack->dwfl)];
  if (runtime->frame_size == NULL)
    return true;

  const struct stack cut = *stack;
  Dwarf_Addr at = stack_address (&cut, cut.depth - 1);
  Dwarf_Addr sp = cut.details[cut.depth - 1].sp;
  Dwfl_Code code = {
    .size = sizeof code, .start = at, .end = at + 1, .frame = DWFL_CODE_FIXED
  };
  while ((code.frame_size = runtime->frame_size (&cut, code.frame_size)) != 0
	 && dwfl_report_code (cut.dwfl, &code) == 0)
    {
      /* Another trace may take the address at any time.  */
      bool walked = walk (arg, stack);
      dwfl_forget_code (cut.dwfl, code.start, code.end);
      if (!walked || stack->stop == DWFL_STOP_COMPLETE
	  || stack->details[stack->depth - 1].sp - sp > runtime->max_frame)
	return walked;
      *stack = cut;
    }
  return true;
}
