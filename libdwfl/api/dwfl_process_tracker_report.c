/* Follow the life and the mappings of a process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "process/code-set.h"
#include "process/map-report.h"
#include "process/proc-maps.h"
#include "process/tracker.h"
#include "util/sized-struct.h"

/* Fill TRACKED from /proc, if the options allow that.  The process may be
   gone, or closed to us; events can still tell all.  */
static Dwfl_Error
first_look (struct dwfl_tracked *tracked)
{
  if (tracker_flag (tracked_common (tracked), DWFL_TRACKER_NO_AUTO_MAPS))
    return DWFL_E_NOERROR;
  Dwfl_Error error = __libdwfl_read_proc (tracked);
  return transient_error (error) ? error : DWFL_E_NOERROR;
}

/* Get PID's process, adding it if need be.  A new one is filled from /proc if
   LOOK is true and the tracker's options allow it.  */
static Dwfl_Error
get_process (Dwfl_Process_Tracker *tracker, pid_t pid, bool look,
	     struct dwfl_tracked **trackedp)
{
  if (pid <= 0)
    return DWFL_E_INVALID_ARGUMENT;
  *trackedp = find_process (tracker, pid);
  if (*trackedp != NULL)
    return DWFL_E_NOERROR;

  Dwfl *dwfl = __libdwfl_tracked_new (tracker);
  if (dwfl == NULL)
    return INTUSE (dwfl_errno) () ?: DWFL_E_UNKNOWN_ERROR;
  *trackedp = dwfl->tracked;
  dwfl->tracked->source = &__libdwfl_map_from_events;
  Dwfl_Error error = set_process_id (dwfl->tracked, pid);
  if (error == DWFL_E_NOERROR && look)
    error = first_look (dwfl->tracked);
  if (error != DWFL_E_NOERROR)
    dwfl_end (dwfl);
  return error;
}

/* Make TRACKED a process with one thread and no memory.  */
static void
start_over (struct dwfl_tracked *tracked)
{
  __libdwfl_map_clear (tracked);
  __libdwfl_code_clear (tracked);
  tracked->threads.count = 0;
  tracked->threads.leader_gone = false;
  tracked->found_dead = false;
}

int
dwfl_process_tracker_report_fork (Dwfl_Process_Tracker *tracker, pid_t parent,
				  pid_t pid, pid_t tid)
{
  if (tracker == NULL)
    return -1;

  bool thread = pid == parent;
  struct dwfl_tracked *child;
  Dwfl_Error error = get_process (tracker, pid, thread, &child);
  if (error == DWFL_E_NOERROR && !thread)
    {
      /* An unknown parent is not added, as nothing may ever report its end. */
      struct dwfl_tracked *from = find_process (tracker, parent);
      start_over (child);
      error = (from == NULL ? first_look (child) : __libdwfl_map_copy (child, from) ?: __libdwfl_code_copy (child, from));
    }
  return tracker_result (
      error ?: __libdwfl_threads_add (&child->threads, child->view.pid, tid));
}

int
dwfl_process_tracker_report_exec (Dwfl_Process_Tracker *tracker, pid_t pid)
{
  if (tracker == NULL)
    return -1;

  struct dwfl_tracked *tracked;
  Dwfl_Error error = get_process (tracker, pid, false, &tracked);
  if (error == DWFL_E_NOERROR)
    start_over (tracked);
  return tracker_result (error);
}

int
dwfl_process_tracker_report_exit (Dwfl_Process_Tracker *tracker, pid_t pid,
				  pid_t tid)
{
  if (tracker == NULL)
    return -1;

  struct dwfl_tracked *tracked = find_process (tracker, pid);
  if (tracked == NULL)
    return 0;

  __libdwfl_threads_remove (&tracked->threads, pid, tid);
  if (tid == 0
      || (tracked->threads.leader_gone && tracked->threads.count == 0))
    dwfl_end (tracked->dwfl);
  return 0;
}

/* The padding after FD stays padding; see sized-struct.h.  */
_Static_assert(sizeof (Dwfl_Mapping) - END_OF (Dwfl_Mapping, fd)
		   < __alignof__(Dwfl_Mapping),
	       "a later member must start past the released size");

static bool
read_mapping (Dwfl_Mapping *to, const Dwfl_Mapping *from)
{
  const uint64_t with_fd = DWFL_MAPPING_FD | DWFL_MAPPING_SPARE_FD;
  return (
      __libdwfl_sized_in (to, sizeof *to, END_OF (Dwfl_Mapping, name), from)
	  == DWFL_E_NOERROR
      && to->start < to->end && to->flags < DWFL_MAPPING_SHARED * 2
      && (to->build_id != NULL || to->build_id_len == 0)
      && (!(to->flags & with_fd) || to->size >= END_OF (Dwfl_Mapping, fd)));
}

int
dwfl_process_tracker_report_mmap (Dwfl_Process_Tracker *tracker, pid_t pid,
				  const Dwfl_Mapping *mapping)
{
  if (tracker == NULL)
    return -1;

  Dwfl_Mapping report;
  if (!read_mapping (&report, mapping))
    return tracker_result (DWFL_E_INVALID_ARGUMENT);

  struct dwfl_tracked *tracked;
  Dwfl_Error error = get_process (tracker, pid, true, &tracked);
  return tracker_result (error ?: __libdwfl_map_report (tracked, &report));
}

int
dwfl_process_tracker_report_munmap (Dwfl_Process_Tracker *tracker, pid_t pid,
				    Dwarf_Addr start, Dwarf_Addr end)
{
  if (tracker == NULL)
    return -1;

  if (start >= end)
    return tracker_result (DWFL_E_INVALID_ARGUMENT);

  struct dwfl_tracked *tracked;
  Dwfl_Error error = get_process (tracker, pid, true, &tracked);
  if (error == DWFL_E_NOERROR)
    __libdwfl_code_remove (tracked, start, end);
  return tracker_result (error ?: __libdwfl_map_remove (tracked, start, end));
}

int
dwfl_process_tracker_report_proc (Dwfl_Process_Tracker *tracker, pid_t pid)
{
  if (tracker == NULL)
    return -1;

  /* The PIDs of a recording may be those of other processes now.  */
  if (tracker_flag (&tracker->common, DWFL_TRACKER_REPLAY))
    return tracker_result (DWFL_E_INVALID_ARGUMENT);

  bool known = find_process (tracker, pid) != NULL;
  struct dwfl_tracked *tracked;
  Dwfl_Error error = get_process (tracker, pid, false, &tracked);
  if (error != DWFL_E_NOERROR)
    return tracker_result (error);

  error = __libdwfl_read_proc (tracked);
  if (error != DWFL_E_NOERROR && !known)
    dwfl_end (tracked->dwfl);
  return tracker_result (error);
}
