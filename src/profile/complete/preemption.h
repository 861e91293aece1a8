/* Telling whether we have kept a thread from running since its sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PREEMPTION_H
#define PROFILE_PREEMPTION_H 1

#include "../common/event.h"

/* If a sample wakes a thread of ours on the sample's own CPU, the kernel
   mostly switches to that before the sampled thread goes on.  For as long as
   ours keeps the CPU, the other's stack is as it was.  */
struct preemption
{
  int cpu;
  int64_t woke_at;
  long switches; /* How often we had lost the CPU by then.  */
  pid_t tid;	 /* The last thread asked about, or 0.  */
  int state_fd;	 /* Tells whether that is runnable.  */
};

/* The most nanoseconds that a sample takes to be written and to wake us.
   After more, the kernel has let the thread finish its time slice.  */
#define PREEMPTION_DELAY 100000

/* Note that the calling thread has just woken.  PREEMPTION starts as zero.  */
void preemption_begin (struct preemption *preemption);

/* Return whether the thread of the sample EVENT has been waiting for our CPU
   from that sample until now.  */
bool preemption_holds (struct preemption *preemption,
		       const struct event *event);

void preemption_free (struct preemption *preemption);

#endif /* preemption.h */
