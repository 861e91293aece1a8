/* Where a tracked Dwfl gets its files.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_VIEW_H
#define _FILE_VIEW_H 1

#include "files/elftab.h"

/* This is all that this layer knows of a process.  Dwfl.view points to it.  */
struct file_view
{
  struct elftab *elftab;
  pid_t pid; /* Or 0 while that is unknown.  */
};

/* Return the PID under which /proc has DWFL's process, or 0.  */
static inline pid_t
live_pid (const Dwfl *dwfl)
{
  const struct file_view *view = dwfl->view;
  return tracker_flag (view->elftab->common, DWFL_TRACKER_REPLAY) ? 0
								  : view->pid;
}

#endif /* file-view.h */
