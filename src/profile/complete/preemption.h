/* Telling whether we have kept a thread from running since its sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PREEMPTION_H
#define PROFILE_PREEMPTION_H 1

#include <poll.h>

#include "../common/event.h"

/* If a sample wakes a thread of ours on the sample's own CPU, the kernel
   mostly switches to that before the sampled thread goes on.  For as long as
   ours keeps the CPU, the other's stack is as it was.  */
struct preemption
{
  int cpu;
  int64_t woke_at;

  /* What the scheduler had counted for our thread before it slept.  */
  int schedstat_fd;
  struct schedstat
  {
    uint64_t waited; /* For a CPU, in nanoseconds.  */
    uint64_t turns;  /* On one.  */
  } before;

  pid_t tid;	/* The last thread asked about, or 0.  */
  int state_fd; /* Tells whether that is runnable.  */
};

/* The most nanoseconds that a sample takes to be written and to wake us.  */
#define PREEMPTION_DELAY 100000

/* All calls must come from one thread.  */
void preemption_init (struct preemption *preemption);

/* Sleep until one of the COUNT descriptors in LIST is ready.  */
void preemption_wait (struct preemption *preemption, struct pollfd *list,
		      nfds_t count);

/* Return whether the thread of the sample EVENT has been waiting for our CPU
   from that sample until now.  */
bool preemption_holds (struct preemption *preemption,
		       const struct event *event);

void preemption_free (struct preemption *preemption);

#endif /* preemption.h */
