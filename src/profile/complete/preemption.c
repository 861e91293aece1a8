/* Telling whether we have kept a thread from running since its sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../common/clock.h"
#include "preemption.h"

/* If the kernel switches to us at once, we wait for next to no time.  Any
   longer, and the sampled thread has gone on meanwhile.  */
#define MAX_WAIT 3000

/* Returns zeros if the kernel does not count.  */
static struct schedstat
read_schedstat (const struct preemption *preemption)
{
  char text[80] = "";
  struct schedstat counts = { 0, 0 };
  char *next = text;
  if (pread (preemption->schedstat_fd, text, sizeof text - 1, 0) > 0)
    {
      strtoull (next, &next, 10);
      counts.waited = strtoull (next, &next, 10);
      counts.turns = strtoull (next, &next, 10);
    }
  return counts;
}

void
preemption_init (struct preemption *preemption)
{
  *preemption = (struct preemption){
    .schedstat_fd = open ("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC)
  };
}

void
preemption_wait (struct preemption *preemption, struct pollfd *list,
		 nfds_t count)
{
  preemption->before = read_schedstat (preemption);
  poll (list, count, -1);
  preemption->cpu = sched_getcpu ();
  preemption->woke_at = clock_ns (CLOCK_MONOTONIC);
}

static void
close_state (struct preemption *preemption)
{
  if (preemption->tid != 0)
    close (preemption->state_fd);
  preemption->tid = 0;
}

void
preemption_free (struct preemption *preemption)
{
  close_state (preemption);
  if (preemption->schedstat_fd >= 0)
    close (preemption->schedstat_fd);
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
      close_state (preemption);
      preemption->state_fd = open (path, O_RDONLY | O_CLOEXEC);
      if (preemption->state_fd < 0)
	return false;
      preemption->tid = tid;
    }
  char state = '\0';
  if (pread (preemption->state_fd, &state, 1, 0) != 1)
    close_state (preemption);
  return state == 'r';
}

bool
preemption_holds (struct preemption *preemption, const struct event *event)
{
  /* A thread that sleeps may have given up the CPU by itself.  */
  if (event->cpu != preemption->cpu
      || (uint64_t) preemption->woke_at - event->time > PREEMPTION_DELAY
      || !is_runnable (preemption, event->tid))
    return false;
  struct schedstat now = read_schedstat (preemption);
  return (now.turns == preemption->before.turns + 1
	  && now.waited - preemption->before.waited <= MAX_WAIT);
}
