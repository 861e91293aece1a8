/* Judging a late reading of a stack by the thread's earlier ones.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_HISTORY_H
#define PROFILE_HISTORY_H 1

#include "../common/stack.h"

/* One for each thread.  It starts as zero.  */
struct history
{
  /* The stack that the last reading gave.  */
  struct history_frame
  {
    Dwarf_Addr pc, sp;
  } * frames;
  size_t depth;
  size_t allocated;

  uint64_t sampled_at; /* The last sample.  */
  bool busy;	       /* The thread ran all the time between the last two.  */
  uint64_t changed_at; /* By when the callers last changed, or 0.  */
  unsigned int steady; /* How many fair readings have agreed since.  */
  int trust;
};

/* Take each sample EVENT of the thread.  */
void history_sample (struct history *history, const struct event *event);

/* A reading has extended the cut STACK to DEPTH frames.  Remember that, and
   return whether it can be believed.  */
bool history_accepts (struct history *history, const struct stack *stack,
		      size_t depth);

void history_free (struct history *history);

#endif /* history.h */
