/* A copy of a stack's frames, which outlasts its sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <string.h>
#include <libeu.h>
#include "kept-stack.h"

struct kept_stack
{
  size_t depth;
  size_t kernel_depth;
  size_t inferred;
  Dwfl_Stop_Reason stop;
  /* The user's, then the kernel's.  The details follow them.  */
  uint64_t pcs[];
};

struct kept_stack *
stack_keep (const struct stack *stack)
{
  const struct sample *sample = &stack->event->sample;
  size_t user = stack->depth * sizeof (uint64_t);
  size_t kernel = sample->kernel_depth * sizeof (uint64_t);
  size_t details = stack->depth * sizeof (Dwfl_Frame_Detail);
  struct kept_stack *kept = xmalloc (sizeof *kept + user + kernel + details);
  *kept = (struct kept_stack){ stack->depth, sample->kernel_depth,
			       stack->inferred, stack->stop };
  if (stack->depth != 0)
    {
      memcpy (kept->pcs, stack->pcs, user);
      memcpy ((char *) kept->pcs + user + kernel, stack->details, details);
    }
  if (kernel != 0)
    memcpy (kept->pcs + stack->depth, sample->kernel_chain, kernel);
  return kept;
}

struct kept_stack *
stack_make (const uint64_t *kernel_chain, size_t depth)
{
  struct event event
      = { .sample = { .kernel_chain = kernel_chain, .kernel_depth = depth } };
  return stack_keep (
      &(struct stack){ .event = &event, .stop = DWFL_STOP_NO_UNWIND_INFO });
}

void
stack_restore (const struct kept_stack *kept, struct stack *stack,
	       struct sample *sample)
{
  sample->kernel_chain = kept->pcs + kept->depth;
  sample->kernel_depth = kept->kernel_depth;
  stack->pcs = kept->pcs;
  stack->details = (const void *) (sample->kernel_chain + kept->kernel_depth);
  stack->depth = kept->depth;
  stack->inferred = kept->inferred;
  stack->stop = kept->stop;
}

bool
stack_outdated (const struct kept_stack *kept, const Dwfl_Mapping *mapping)
{
  for (size_t i = 0; i < kept->depth; i++)
    if (kept->pcs[i] >= mapping->start && kept->pcs[i] < mapping->end)
      return true;
  return false;
}
