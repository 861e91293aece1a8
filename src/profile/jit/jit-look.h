/* Catching up with the files in which a process names its code.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JIT_LOOK_H
#define PROFILE_JIT_LOOK_H 1

#include "jit-state.h"

/* An address that had no name at TIME.  */
struct question
{
  uint64_t time;
  uint32_t ticket; /* 0 once it is answered.  */
};

static inline Dwfl *
dwfl_of (const struct jit *jit, const struct jit_process *process)
{
  return (process->ended ? NULL
			 : dwfl_process_tracker_find_pid (
			     jit->tracker, process->pid, NULL, NULL));
}

void jit_close_map (struct jit *jit, struct jit_process *process);

/* Return when PID started, if the process that had it at TIME still runs, and
   otherwise 0.  A pipe can carry an old recording, and a PID can pass on.  */
int64_t jit_running_since (const struct writer_setup *setup, pid_t pid,
			   uint64_t time);

/* Catch up with what has been written to the map of PROCESS.  */
void jit_look_at_map (struct jit *jit, struct jit_process *process,
		      uint64_t time);

/* Return the name that the files of PROCESS have for ADDRESS, and set *OFFSET.
   DWFL, if not NULL, is asked too.  Unless GROWING, a last line of a map
   counts without its newline.  */
const char *jit_find_name (struct jit_process *process, Dwfl *dwfl,
			   uint64_t address, bool growing, uint64_t *offset);

/* Catch up with the files of PROCESS and its ancestors.  Returns the sum of
   their updates.  */
uint64_t jit_look (struct jit *jit, struct jit_process *process,
		   uint64_t time);

/* Answer what can be of the questions about PROCESS, and drop the rest.  */
void jit_settle_process (struct jit *jit, struct jit_process *process);

#endif /* jit-look.h */
