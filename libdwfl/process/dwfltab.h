/* A tracker's table of processes.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _DWFLTAB_H
#define _DWFLTAB_H 1

#include "process/tracked.h"

/* Threads that work on different PIDs should seldom meet at a lock.  */
#define DWFLTAB_SHARDS 32

struct dwfltab_shard
{
  pthread_mutex_t lock;
  struct chain_table table; /* Of struct dwfl_tracked, by PID.  */
  char cache_line_gap[64];
};

struct dwfltab
{
  struct dwfltab_shard shards[DWFLTAB_SHARDS];
};

/* DWFLTAB starts zeroed, and ends empty.  */
extern void __libdwfl_dwfltab_init (struct dwfltab *dwfltab) internal_function;
extern void __libdwfl_dwfltab_end (struct dwfltab *dwfltab) internal_function;

extern struct dwfl_tracked *__libdwfl_dwfltab_find (struct dwfltab *dwfltab,
						    pid_t pid)
    internal_function;

/* Give TRACKED its PID, and make it the one that is found by that.  */
extern Dwfl_Error __libdwfl_dwfltab_add (struct dwfltab *dwfltab,
					 struct dwfl_tracked *tracked,
					 pid_t pid) internal_function;

extern void __libdwfl_dwfltab_remove (struct dwfltab *dwfltab,
				      struct dwfl_tracked *tracked)
    internal_function;

#endif /* dwfltab.h */
