/* Completing the stacks whose copies were cut.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include "whole.h"

/* Live, where cost counts most and earlier stacks are only second best, they
   are remembered for just so many samples after one that reading missed.  */
#define LIVE_MEMORY 32

static uint64_t
hash_frames (const struct stack *stack, size_t first, size_t end)
{
  uint64_t hash = stack->event->tid;
  for (size_t i = first; i < end; i++)
    hash = ((hash << 5 | hash >> 59) ^ stack->pcs[i]
	    ^ stack->details[i].sp << 16)
	   * UINT64_C (0x9e3779b97f4a7c15);
  return hash;
}

/* STACK was completed to DEPTH by reading.  If the last reading had the same
   frame at the cut and other callers, those changed between the two.  Return
   whether the sample is from that time, so that it may have either.  */
static bool
is_in_doubt (struct unwinder *unwinder, const struct stack *stack,
	     size_t depth)
{
  const struct event *event = stack->event;
  struct reading *last = &unwinder->readings[(uint32_t) event->tid % READINGS];
  struct reading now = { hash_frames (stack, stack->depth - 1, stack->depth),
			 hash_frames (stack, stack->depth, depth), 0 };
  if (now.cut == last->cut)
    now.changed_at = (now.callers == last->callers ? last->changed_at
						   : event->sample.later_time);
  *last = now;
  return event->time < now.changed_at;
}

/* Return the depth of the whole of STACK, or 0.  */
static size_t
complete (struct unwinder *unwinder, const struct stack *stack)
{
  const struct sample *sample = &stack->event->sample;
  size_t max = unwinder->options->max_frames;
  size_t depth = dwfl_perf_sample_extend (
      stack->dwfl, &sample->user, sample->later_stack, sample->later_size,
      unwinder->pcs, unwinder->details, stack->depth, max);
  if (depth != 0)
    return is_in_doubt (unwinder, stack, depth) ? 0 : depth;
  unwinder->to_remember = LIVE_MEMORY;
  return dwfl_stitcher_complete (unwinder->stitcher, stack->event->tid,
				 unwinder->pcs, unwinder->details,
				 stack->depth, max);
}

void
whole_stack (struct unwinder *unwinder, struct stack *stack)
{
  size_t depth
      = stack->stop == DWFL_STOP_TRUNCATED ? complete (unwinder, stack) : 0;
  if (depth != 0)
    {
      stack->inferred = depth - stack->depth;
      stack->depth = depth;
      stack->stop = DWFL_STOP_COMPLETE;
    }

  bool wanted = !unwinder->source->sampling || unwinder->to_remember > 0;
  unwinder->to_remember -= unwinder->to_remember > 0;
  if (wanted && stack->stop == DWFL_STOP_COMPLETE)
    dwfl_stitcher_remember (unwinder->stitcher, stack->event->tid, stack->pcs,
			    stack->details, stack->depth);
}

void
whole_event (struct unwinder *unwinder, const struct event *event)
{
  /* A fork makes up for a lost exit.  Sysprof shows an exec as a rename.  */
  if (event->type == EVENT_EXIT || event->type == EVENT_FORK
      || (event->type == EVENT_COMM
	  && (event->comm.exec || unwinder->source->vague)))
    dwfl_stitcher_forget (unwinder->stitcher, event->tid);
}
