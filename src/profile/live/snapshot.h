/* Reading the stack of a blocked thread, without disturbing it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_SNAPSHOT_H
#define PROFILE_LIVE_SNAPSHOT_H 1

#include "../common/event.h"

struct snapshot
{
  Dwfl_Perf_Sample sample; /* It points to what follows.  */
  Dwarf_Word regs[3];
  char stack[256 << 10];
};

/* Fill in SNAPSHOT from thread TID of PID.  This takes the right to trace it.
   Returns 0, EAGAIN if the thread is not blocked, or another errno.  */
int snapshot_take (struct snapshot *snapshot, pid_t pid, pid_t tid);

/* Return how many times TID has been given a CPU, or 0 if that is unknown.  */
uint64_t snapshot_runs (pid_t tid);

#endif /* snapshot.h */
