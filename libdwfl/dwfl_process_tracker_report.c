/* Follow the life of a process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "process-map.h"

/* Fill TRACKED from /proc, if the options allow that.  The process may be
   gone, or closed to us; events can still tell all.  */
static Dwfl_Error
first_look (struct dwfl_tracked *tracked)
{
  if (tracker_flag (tracked->tracker, DWFL_TRACKER_NO_AUTO_MAPS))
    return DWFL_E_NOERROR;
  Dwfl_Error error = __libdwfl_read_proc (tracked);
  return transient_error (error) ? error : DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_process (Dwfl_Process_Tracker *tracker, pid_t pid, bool look,
		   struct dwfl_tracked **trackedp)
{
  if (pid <= 0)
    return DWFL_E_INVALID_ARGUMENT;
  *trackedp = __libdwfl_dwfltab_find (tracker, pid);
  if (*trackedp != NULL)
    return DWFL_E_NOERROR;

  Dwfl *dwfl = INTUSE (dwfl_begin_with_tracker) (tracker);
  if (dwfl == NULL)
    return INTUSE (dwfl_errno) () ?: DWFL_E_UNKNOWN_ERROR;
  *trackedp = dwfl->tracked;
  dwfl->tracked->by_events = true;
  Dwfl_Error error = __libdwfl_dwfltab_add (dwfl->tracked, pid);
  if (error == DWFL_E_NOERROR && look)
    error = first_look (dwfl->tracked);
  if (error != DWFL_E_NOERROR)
    dwfl_end (dwfl);
  return error;
}

/* Return the index of the first thread that is not below TID.  */
static size_t
thread_index (const struct dwfl_tracked *tracked, pid_t tid)
{
  size_t low = 0, high = tracked->nthreads;
  while (low < high)
    {
      size_t middle = (low + high) / 2;
      if (tracked->threads[middle] < tid)
	low = middle + 1;
      else
	high = middle;
    }
  return low;
}

Dwfl_Error internal_function
__libdwfl_add_thread (struct dwfl_tracked *tracked, pid_t tid)
{
  size_t i = thread_index (tracked, tid);
  if (tid <= 0 || tid == tracked->pid
      || (i < tracked->nthreads && tracked->threads[i] == tid))
    return DWFL_E_NOERROR;

  if (tracked->nthreads == tracked->threads_room)
    {
      size_t room = tracked->threads_room * 2 + 4;
      pid_t *threads = realloc (tracked->threads, room * sizeof *threads);
      if (threads == NULL)
	return DWFL_E_NOMEM;
      tracked->threads = threads;
      tracked->threads_room = room;
    }
  memmove (&tracked->threads[i + 1], &tracked->threads[i],
	   (tracked->nthreads++ - i) * sizeof (pid_t));
  tracked->threads[i] = tid;
  return DWFL_E_NOERROR;
}

/* Make TRACKED a process with one thread and no memory.  */
static void
start_over (struct dwfl_tracked *tracked)
{
  __libdwfl_map_clear (tracked);
  tracked->nthreads = 0;
  tracked->leader_gone = false;
  tracked->found_dead = false;
}

int
dwfl_process_tracker_report_fork (Dwfl_Process_Tracker *tracker, pid_t parent,
				  pid_t pid, pid_t tid)
{
  bool thread = pid == parent;
  struct dwfl_tracked *child;
  Dwfl_Error error = __libdwfl_process (tracker, pid, thread, &child);
  if (error == DWFL_E_NOERROR && !thread)
    {
      /* An unknown parent is not added, as nothing may ever report its end. */
      struct dwfl_tracked *from = __libdwfl_dwfltab_find (tracker, parent);
      start_over (child);
      error = from != NULL ? __libdwfl_map_copy (child, from)
			   : first_look (child);
    }
  return tracker_result (error ?: __libdwfl_add_thread (child, tid));
}

int
dwfl_process_tracker_report_exec (Dwfl_Process_Tracker *tracker, pid_t pid)
{
  struct dwfl_tracked *tracked;
  Dwfl_Error error = __libdwfl_process (tracker, pid, false, &tracked);
  if (error == DWFL_E_NOERROR)
    start_over (tracked);
  return tracker_result (error);
}

int
dwfl_process_tracker_report_exit (Dwfl_Process_Tracker *tracker, pid_t pid,
				  pid_t tid)
{
  struct dwfl_tracked *tracked = __libdwfl_dwfltab_find (tracker, pid);
  if (tracked == NULL)
    return 0;

  size_t i = thread_index (tracked, tid);
  if (i < tracked->nthreads && tracked->threads[i] == tid)
    memmove (&tracked->threads[i], &tracked->threads[i + 1],
	     (--tracked->nthreads - i) * sizeof (pid_t));
  tracked->leader_gone |= tid == pid;

  if (tid == 0 || (tracked->leader_gone && tracked->nthreads == 0))
    dwfl_end (tracked->dwfl);
  return 0;
}
