/* Telling whether we have kept a thread from running since its sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../common/clock.h"
#include "preemption.h"

static long
count_switches (void)
{
  struct rusage usage = { .ru_nvcsw = 0 };
  getrusage (RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw + usage.ru_nivcsw;
}

void
preemption_begin (struct preemption *preemption)
{
  preemption->switches = count_switches ();
  preemption->cpu = sched_getcpu ();
  preemption->woke_at = clock_ns (CLOCK_MONOTONIC);
}

void
preemption_free (struct preemption *preemption)
{
  if (preemption->tid != 0)
    close (preemption->state_fd);
  preemption->tid = 0;
}

static bool
is_runnable (struct preemption *preemption, pid_t tid)
{
  if (preemption->tid != tid)
    {
      /* This file says "running" or else has numbers, and costs a fraction of
	 what "stat" does.  */
      char path[32];
      snprintf (path, sizeof path, "/proc/%d/syscall", tid);
      preemption_free (preemption);
      preemption->state_fd = open (path, O_RDONLY | O_CLOEXEC);
      if (preemption->state_fd < 0)
	return false;
      preemption->tid = tid;
    }
  char state = '\0';
  if (pread (preemption->state_fd, &state, 1, 0) != 1)
    preemption_free (preemption);
  return state == 'r';
}

bool
preemption_holds (struct preemption *preemption, const struct event *event)
{
  /* A thread that sleeps may have given up the CPU by itself.  */
  return (event->cpu == preemption->cpu
	  && (uint64_t) preemption->woke_at - event->time <= PREEMPTION_DELAY
	  && is_runnable (preemption, event->tid)
	  && count_switches () == preemption->switches);
}
