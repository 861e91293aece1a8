/* End the processes whose exits were missed.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <signal.h>
#include "process/tracker.h"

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
  for (size_t i = 0; i < tracked->threads.count; i++)
    if (!is_gone (tracked->threads.tids[i]))
      tracked->threads.tids[kept++] = tracked->threads.tids[i];
  tracked->threads.count = kept;
}

size_t
dwfl_process_tracker_sweep (Dwfl_Process_Tracker *tracker)
{
  if (tracker == NULL)
    return 0;

  /* Samples of a process can still be on their way when it is first found
     dead, which is why it gets until the next sweep.  */
  size_t ended = 0;
  for (struct dwfl_tracked *tracked = LIST_FIRST (&tracker->dwfls), *next;
       tracked != NULL; tracked = next)
    {
      next = LIST_NEXT (tracked, all);
      pid_t pid = live_pid (tracked->dwfl);
      bool dead = pid > 0 && is_gone (pid);
      if (pid > 0 && tracked->threads.count >= MANY_THREADS)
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
