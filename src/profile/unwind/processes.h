/* Keeping the tracker, and the names of threads, in step with events.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PROCESSES_H
#define PROFILE_PROCESSES_H 1

#include "../common/source.h"
#include "options.h"
#include "proc-maps.h"

struct processes
{
  const struct source *source;
  int verbosity;
  Dwfl_Process_Tracker *tracker;
  struct threads threads;
  struct proc_maps maps;
  int64_t sweep_due;  /* On the monotonic clock.  */
  size_t vdso32_size; /* 0 until it is asked for.  */
  int vdso32_fd;
  bool warned;
  bool lacked_descriptors;
};

/* Returns false after a message.  */
bool processes_init (struct processes *processes, const struct source *source,
		     const struct unwind_options *options);

void processes_free (struct processes *processes);

/* Take any EVENT but a sample.  */
void processes_update (struct processes *processes, const struct event *event);

/* Return the thread that EVENT shows to be alive.  */
struct thread *processes_thread (struct processes *processes,
				 const struct event *event);

/* Return the Dwfl of THREAD's process, or NULL if that has ended.  */
Dwfl *processes_dwfl (struct processes *processes, struct thread *thread);

/* Make up for missed exits, if it is time to.  */
void processes_sweep (struct processes *processes);

/* Return the command line of LEADER's process, or NULL.  It lasts until the
   next event.  */
const char *processes_command_line (const struct processes *processes,
				    struct thread *leader);

/* Return THREAD's name, which lasts until the next event.  */
const char *processes_comm (const struct processes *processes,
			    struct thread *thread);

#endif /* processes.h */
