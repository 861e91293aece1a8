/* Falling back on /proc where the events do not give a whole map.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* /proc shows a process as it is now, not as it was at the sample, so the
   events are preferred wherever there are any.  */

#include <config.h>
#include <fcntl.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "../common/dates.h"
#include "proc-maps.h"

/* With no events at all, nothing else reveals a library that has taken the
   place of another.  */
#define POLL_INTERVAL (250 * MILLISECOND)
/* Reads that do not help, as in code without CFI, get ever rarer.  */
#define MIN_PATIENCE MILLISECOND
#define MAX_PATIENCE SECOND
#define MAX_COMMAND_LINE 1024

/* Read /proc/PID/NAME into TEXT, which has SIZE bytes.  Returns the length,
   which is 0 on failure.  */
static size_t
read_proc (pid_t pid, const char *name, char *text, size_t size)
{
  char path[64];
  snprintf (path, sizeof path, "/proc/%d/%s", pid, name);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return 0;
  ssize_t length = read (fd, text, size - 1);
  close (fd);
  text[MAX (length, 0)] = '\0';
  return MAX (length, 0);
}

/* Return whether /proc is all that we have on PROCESS.  */
static bool
polled (const struct source *source, const struct process *process)
{
  return source->maps_optional && !process->mapped;
}

/* Return whether /proc/PID can be the process that SOURCE means.  */
static bool
same_process (const struct source *source, pid_t pid)
{
  if (source->saved_time == 0)
    return true;
  int64_t start = date_of_process (pid);
  return start != 0 && start <= source->saved_time;
}

static int64_t
since_read (const struct process *process)
{
  return clock_ns (CLOCK_MONOTONIC) - process->read_at;
}

bool
proc_maps_comm (const struct proc_maps *maps, struct thread *leader)
{
  const struct source *source = maps->source;
  char comm[COMM_SIZE];
  if ((!source->current && !polled (source, &leader->process))
      || !same_process (source, leader->tid)
      || !read_proc (leader->tid, "comm", comm, sizeof comm))
    return false;
  comm[strlen (comm) - (comm[0] != '\0')] = '\0';
  stpcpy (leader->comm, comm);
  return true;
}

void
proc_maps_command_line (const struct proc_maps *maps, struct thread *leader)
{
  char text[MAX_COMMAND_LINE];
  size_t length = (maps->source->current
		       ? read_proc (leader->tid, "cmdline", text, sizeof text)
		       : 0);
  /* A server that shows its state there pads it.  */
  while (length > 0 && (text[length - 1] == '\0' || text[length - 1] == ' '))
    length--;
  for (size_t i = 0; i < length; i++)
    text[i] = text[i] ?: ' ';
  if (length > 0)
    leader->process.command_line = xstrndup (text, length);
}

static bool
read_map (struct proc_maps *maps, struct thread *leader)
{
  struct process *process = &leader->process;
  bool again = process->read_at != 0 && !process->stale;
  process->stale = false;
  process->losses = maps->losses;
  process->read_at = clock_ns (CLOCK_MONOTONIC);
  if (!same_process (maps->source, leader->tid)
      || dwfl_process_tracker_report_proc (maps->tracker, leader->tid) != 0)
    return false;
  /* It may have started another program.  */
  if (again && polled (maps->source, process))
    proc_maps_comm (maps, leader);
  return true;
}

void
proc_maps_before (struct proc_maps *maps, struct thread *leader)
{
  const struct source *source = maps->source;
  const struct process *process = &leader->process;
  bool due;
  if (polled (source, process))
    due = (process->stale || process->read_at == 0
	   || (source->setup.live && since_read (process) > POLL_INTERVAL));
  else
    due = (source->current && process->losses != maps->losses
	   && (source->sorts_losses || since_read (process) > POLL_INTERVAL));

  /* After a sure loss, no names are better than those of code that may have
     been replaced.  */
  if (due && !read_map (maps, leader) && source->sorts_losses)
    dwfl_process_tracker_report_exec (maps->tracker, leader->tid);
}

bool
proc_maps_retry (struct proc_maps *maps, struct thread *leader, bool unmapped)
{
  const struct source *source = maps->source;
  const struct process *process = &leader->process;
  if (polled (source, process))
    {
      if (since_read (process) < process->patience)
	return false;
    }
  /* The source may have left out what was mapped before it began.  */
  else if (!source->current || !unmapped || process->from_birth
	   || process->read_at != 0)
    return false;

  if (read_map (maps, leader))
    return true;
  proc_maps_retried (leader, false);
  return false;
}

void
proc_maps_retried (struct thread *leader, bool helped)
{
  int64_t *patience = &leader->process.patience;
  int64_t longer = MAX (2 * *patience, MIN_PATIENCE);
  *patience = helped ? 0 : MIN (longer, MAX_PATIENCE);
}
