/* What each unwinder under comparison provides.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef BENCH_PEER_H
#define BENCH_PEER_H 1

#include "recording.h"

#define MAX_DEPTH 1024

struct stack
{
  size_t depth;
  uint64_t pcs[MAX_DEPTH];
};

/* Start.  VARIANT picks one of the peer's ways of being used.  */
void peer_begin (const char *variant);

/* A peer learns of a process's map in one of two ways: from every event, or
   from just the modules that it has not seen before one of its samples.  */
void peer_event (const struct step *step);
void peer_modules (struct space *space, const struct module *modules,
		   size_t count);

/* Append to the empty STACK the frames of the sample STEP.  */
void peer_unwind (const struct step *step, struct stack *stack);

/* Free what the peer has for SPACE, which has had samples.  */
void peer_exit (struct space *space);

/* Give STEP to the peer.  AGAIN says that it has had it before.  */
static inline void
peer_step (const struct step *step, bool again, struct stack *stack)
{
  struct space *space = step->space;
  stack->depth = 0;
  if (step->event.type != EVENT_SAMPLE)
    {
      if (!again)
	peer_event (step);
      return;
    }
  if (!again && space->nreported < step->nmodules)
    {
      peer_modules (space, space->modules + space->nreported,
		    step->nmodules - space->nreported);
      space->nreported = step->nmodules;
    }
  peer_unwind (step, stack);
}

#endif /* peer.h */
