/* A tracker, and the Dwfls that belong to it.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _TRACKER_H
#define _TRACKER_H 1

#include "process/dwfltab.h"

/* The locks are pthread's own, since those of locks.h do nothing in a default
   build.  A file's lock may be held while any of these is taken; nothing is
   taken, and no callback made, under these.  */
struct Dwfl_Process_Tracker
{
  struct tracker_common common;
  struct elftab elftab;

  pthread_mutex_t lock; /* For the next two.  */
  LIST_HEAD (, dwfl_tracked) dwfls;
  struct backend *backends; /* For samples, opened as needed.  */

  struct dwfltab dwfltab;
};

/* These return NULL with the error set.  */
extern Dwfl_Process_Tracker *
__libdwfl_tracker_new (const Dwfl_Callbacks *callbacks) internal_function;
extern Dwfl *__libdwfl_tracked_new (Dwfl_Process_Tracker *tracker)
    internal_function;

extern void __libdwfl_tracker_free (Dwfl_Process_Tracker *tracker)
    internal_function;

/* Give TRACKER a copy of GIVEN, whose flags are valid.  */
extern Dwfl_Error __libdwfl_tracker_configure (Dwfl_Process_Tracker *tracker,
					       Dwfl_Tracker_Options given)
    internal_function;

/* Make the untracked DWFL one of TRACKER's, or of a tracker of its own if that
   is NULL.  */
extern Dwfl_Error __libdwfl_track (Dwfl_Process_Tracker *tracker, Dwfl *dwfl)
    internal_function;

/* Take TRACKED, whose Dwfl has no modules left, from its tracker.  */
extern void __libdwfl_tracked_free (struct dwfl_tracked *tracked)
    internal_function;

/* Get TRACKER's back end for samples of MACHINE.  */
extern Dwfl_Error __libdwfl_tracker_backend (Dwfl_Process_Tracker *tracker,
					     GElf_Half machine, Ebl **eblp)
    internal_function;

static inline struct dwfl_tracked *
find_process (Dwfl_Process_Tracker *tracker, pid_t pid)
{
  return __libdwfl_dwfltab_find (&tracker->dwfltab, pid);
}

static inline Dwfl_Error
set_process_id (struct dwfl_tracked *tracked, pid_t pid)
{
  return __libdwfl_dwfltab_add (&tracked->tracker->dwfltab, tracked, pid);
}

#endif /* tracker.h */
