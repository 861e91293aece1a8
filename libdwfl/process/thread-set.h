/* The threads of a process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _THREAD_SET_H
#define _THREAD_SET_H 1

#include "libdwflP.h"

/* The threads of a process besides its first, sorted.  */
struct thread_set
{
  pid_t *tids;
  size_t count;
  size_t room;
  bool leader_gone;
};

extern Dwfl_Error __libdwfl_threads_add (struct thread_set *set, pid_t leader,
					 pid_t tid) internal_function;
extern void __libdwfl_threads_remove (struct thread_set *set, pid_t leader,
				      pid_t tid) internal_function;

#endif /* thread-set.h */
