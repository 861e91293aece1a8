/* Judging a late reading of a stack by the thread's earlier ones.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

/* A thread that has run since its sample may have returned past the cut and
   come back through other callers.  Nothing in its memory need show that.
   But a thread that does so is also seen with the same frames at the cut and
   other callers from one reading to the next, which we call a change.

   If changes are far apart, only the sample next to each is in doubt.  If
   they are not, two can fall between readings and hide each other, and then
   only a prompt reading counts.

   For a lack of changes to mean anything, readings must be as likely as
   samples to find the thread in any one state.  Prompt ones are fair in that
   way, and so are those of a thread that runs without a break.  But a thread
   that soon sleeps, or spends its time unsampled in the kernel, is always
   read there.  */

#include <stdlib.h>

#include "libeu.h"
#include "system.h"
#include "../common/clock.h"
#include "history.h"

enum
{
  /* So many outermost frames of a cut stack agreed with its reading.  */
  OVERLAP = 4,
  /* Changes are far apart with so many fair readings between them.  */
  STEADY = 4,
  /* A late reading counts once the thread has earned TRUSTED.  */
  FOR_LATE = 1,
  FOR_PROMPT = 8,
  TRUSTED = 64,
  AFTER_QUICK_CHANGE = -256 * FOR_PROMPT,
};

void
history_sample (struct history *history, const struct event *event)
{
  const struct sample *sample = &event->sample;
  uint64_t period
      = sample->counter->nanoseconds ? sample->period : MILLISECOND;
  history->busy = event->time - history->sampled_at < period + period / 2;
  history->sampled_at = event->time;
}

static bool
same_frames (const struct history *history, size_t from,
	     const struct stack *stack, size_t first, size_t count)
{
  for (size_t i = 0; i < count; i++)
    if (history->frames[from + i].sp != stack->details[first + i].sp
	|| history->frames[from + i].pc != stack->pcs[first + i])
      return false;
  return true;
}

/* Return whether the last reading had the frames at STACK's cut, but not the
   callers that follow them up to DEPTH.  */
static bool
has_changed (const struct history *history, const struct stack *stack,
	     size_t depth)
{
  size_t first = stack->depth - OVERLAP;
  for (size_t at = 0; at + OVERLAP <= history->depth; at++)
    if (same_frames (history, at, stack, first, OVERLAP))
      return (history->depth - at != depth - first
	      || !same_frames (history, at, stack, first, depth - first));
  return false;
}

static void
remember (struct history *history, const struct stack *stack, size_t depth)
{
  if (depth > history->allocated)
    {
      history->allocated = depth + depth / 2;
      history->frames = xrealloc (
	  history->frames, history->allocated * sizeof *history->frames);
    }
  for (size_t i = 0; i < depth; i++)
    history->frames[i]
	= (struct history_frame){ stack->pcs[i], stack->details[i].sp };
  history->depth = depth;
}

bool
history_accepts (struct history *history, const struct stack *stack,
		 size_t depth)
{
  const struct event *event = stack->event;
  const struct late_copy *late = &event->sample.late;
  if (has_changed (history, stack, depth))
    {
      bool quick = history->changed_at != 0 && history->steady < STEADY;
      history->trust = MIN (history->trust,
			    quick ? AFTER_QUICK_CHANGE : TRUSTED - FOR_LATE);
      history->changed_at = late->prompt ? event->time : late->time;
      history->steady = 0;
    }
  remember (history, stack, depth);

  if (late->prompt || history->busy)
    {
      history->steady += history->steady < STEADY;
      history->trust += late->prompt ? FOR_PROMPT : FOR_LATE;
      history->trust = MIN (history->trust, TRUSTED);
    }
  return (late->prompt
	  || (history->trust == TRUSTED && event->time > history->changed_at));
}

void
history_free (struct history *history)
{
  free (history->frames);
}
