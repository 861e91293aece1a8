/* When each process began and ended, and whose child it is.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVES_H
#define PROFILE_LIVES_H 1

#include "../common/stack.h"
#include "draft.h"

/* It outlives the drafts of a run.  A process enters one with its first sample
   there, or with that of a descendant.  It starts zeroed.  */
struct lives
{
  struct intern by_pid;
  size_t survivors; /* How many were left by the last pruning.  */
};

/* Follow EVENT, which is no sample.  */
void lives_event (struct lives *lives, struct draft *draft,
		  const struct event *event);

/* Return the index in DRAFT of the process of STACK.  */
uint32_t lives_process (struct lives *lives, struct draft *draft,
			const struct stack *stack);

/* DRAFT is about to be finished, with the time of WHOLE.  What is outside
   LIMITS was left out of it.  */
void lives_leave (struct lives *lives, struct draft *draft, struct span whole,
		  struct span limits);

void lives_free (struct lives *lives);

#endif /* lives.h */
