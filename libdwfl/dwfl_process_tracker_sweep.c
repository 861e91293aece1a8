/* End the processes whose exits were missed.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <signal.h>
#include "trackerP.h"

/* The list of a process's threads is checked only when it is this long, since
   one that has just ended may still have samples on their way.  */
#define MANY_THREADS 4096

static bool
is_gone (pid_t task)
{
  return kill (task, 0) != 0 && errno == ESRCH;
}

static void
sweep_threads (struct dwfl_tracked *tracked)
{
  size_t kept = 0;
  for (size_t i = 0; i < tracked->nthreads; i++)
    if (!is_gone (tracked->threads[i]))
      tracked->threads[kept++] = tracked->threads[i];
  tracked->nthreads = kept;
}

size_t
dwfl_process_tracker_sweep (Dwfl_Process_Tracker *tracker)
{
  /* Samples of a process can still be on their way when it is first found
     dead, which is why it gets until the next sweep.  */
  size_t ended = 0;
  for (struct dwfl_tracked *tracked = LIST_FIRST (&tracker->dwfls), *next;
       tracked != NULL; tracked = next)
    {
      next = LIST_NEXT (tracked, all);
      pid_t pid = tracked_live_pid (tracked);
      bool dead = pid > 0 && is_gone (pid);
      if (pid > 0 && tracked->nthreads >= MANY_THREADS)
	sweep_threads (tracked);
      if (dead && tracked->found_dead)
	{
	  dwfl_end (tracked->dwfl);
	  ended++;
	}
      else
	tracked->found_dead = dead;
    }
  return ended;
}
