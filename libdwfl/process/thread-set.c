/* The threads of a process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process/thread-set.h"

/* Return the index of the first thread that is not below TID.  */
static size_t
thread_index (const struct thread_set *set, pid_t tid)
{
  size_t low = 0, high = set->count;
  while (low < high)
    {
      size_t middle = (low + high) / 2;
      if (set->tids[middle] < tid)
	low = middle + 1;
      else
	high = middle;
    }
  return low;
}

Dwfl_Error internal_function
__libdwfl_threads_add (struct thread_set *set, pid_t leader, pid_t tid)
{
  size_t i = thread_index (set, tid);
  if (tid <= 0 || tid == leader || (i < set->count && set->tids[i] == tid))
    return DWFL_E_NOERROR;

  if (set->count == set->room)
    {
      size_t room = set->room * 2 + 4;
      pid_t *threads = realloc (set->tids, room * sizeof *threads);
      if (threads == NULL)
	return DWFL_E_NOMEM;
      set->tids = threads;
      set->room = room;
    }
  memmove (&set->tids[i + 1], &set->tids[i],
	   (set->count++ - i) * sizeof (pid_t));
  set->tids[i] = tid;
  return DWFL_E_NOERROR;
}

void internal_function
__libdwfl_threads_remove (struct thread_set *set, pid_t leader, pid_t tid)
{
  size_t i = thread_index (set, tid);
  if (i < set->count && set->tids[i] == tid)
    memmove (&set->tids[i], &set->tids[i + 1],
	     (--set->count - i) * sizeof (pid_t));
  set->leader_gone |= tid == leader;
}
