/* Keeping the tracker, and the names of threads, in step with events.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "../common/memory.h"
#include "processes.h"
#include "trace.h"
#include "vdso32.h"

/* A process is ended at the second sweep that misses it, so this has to be
   longer than a current source's events can lag.  */
#define SWEEP_INTERVAL (30 * SECOND)

static const Dwfl_Callbacks callbacks = {
  .find_elf = dwfl_process_tracker_find_elf,
  .find_debuginfo = dwfl_standard_find_debuginfo,
};

static void
on_forgotten (void *arg, struct thread *leader)
{
  struct processes *processes = arg;
  if (leader->doubtful || leader->process.lingering)
    dwfl_process_tracker_report_exit (processes->tracker, leader->tid, 0);
}

static void
on_freed (void *arg, struct thread *leader)
{
  const struct processes *processes = arg;
  if (processes->verbosity > 0 && leader->process.samples != 0)
    trace_process (leader);
  free (leader->process.command_line);
}

bool
processes_init (struct processes *processes, const struct source *source,
		const struct unwind_options *options)
{
  *processes = (struct processes){
    .source = source,
    .verbosity = options->verbosity,
    .tracker = dwfl_process_tracker_begin (&callbacks),
    .threads
    = { .forgotten = on_forgotten, .freed = on_freed, .arg = processes },
    .vdso32_fd = -1,
  };
  processes->maps = (struct proc_maps){ source, processes->tracker, 0 };

  const char *home = getenv ("HOME");
  const char *servers = getenv ("DEBUGINFOD_URLS");
  char *cache = home == NULL ? NULL : xasprintf ("%s/.debug", home);
  Dwfl_Tracker_Options settings = { .size = sizeof settings,
				    .flags = source->tracker_flags,
				    .sysroot = options->sysroot,
				    .search_path = options->search_path,
				    .build_id_cache = cache };
  if (servers != NULL && servers[0] != '\0')
    settings.flags |= DWFL_TRACKER_DEBUGINFOD;
  /* A program that runs again and again must not lose its DWARF each time.  */
  if (options->inlines)
    settings.max_idle_bytes = (size_t) 1 << 30;
  bool ok = (processes->tracker != NULL
	     && dwfl_process_tracker_configure (processes->tracker, &settings)
		    == 0);
  if (!ok)
    error (0, 0, _("cannot start tracking processes: %s"), dwfl_errmsg (-1));
  free (cache);
  return ok;
}

void
processes_free (struct processes *processes)
{
  threads_free (&processes->threads);
  dwfl_process_tracker_end (processes->tracker);
  if (processes->vdso32_fd >= 0)
    close (processes->vdso32_fd);
}

/* Past one of the tracker's limits, stacks come out short.  Say so once.  */
static void
check (struct processes *processes, const struct event *event, int result)
{
  if (result == 0 || memory_check_errno ())
    return;
  processes->lacked_descriptors |= errno == EMFILE || errno == ENFILE;
  if (processes->warned)
    return;
  processes->warned = true;
  error (0, 0, _("cannot follow process %d: %s"), event->pid,
	 dwfl_errmsg (-1));
}

struct thread *
processes_thread (struct processes *processes, const struct event *event)
{
  struct threads *threads = &processes->threads;
  struct thread *thread = threads_find (threads, event->tid);
  if (thread != NULL && thread->leader == thread
      && (event->pid != event->tid || thread->process.lingering))
    {
      /* What we took for a process is a thread, or its ID is in new use.  */
      dwfl_process_tracker_report_exit (processes->tracker, event->tid, 0);
      thread = NULL;
    }
  if (thread == NULL || thread->leader->tid != event->pid)
    {
      thread = threads_add (threads, event->pid, event->tid);
      if (event->pid != event->tid && event->type == EVENT_SAMPLE
	  && event->sample.endless)
	threads_doubt (threads, thread);
    }

  /* It is a process indeed, and may outlive its main thread.  */
  struct thread *leader = thread->leader;
  threads_confirm (threads, leader);
  if (leader->process.lingering)
    leader->exited = leader->process.lingering = false;
  return thread;
}

/* Give MAP, a mapping of PID, its image if the tracker cannot get that.  */
static void
supply_vdso32 (struct processes *processes, pid_t pid, Dwfl_Mapping *map)
{
  const struct source *source = processes->source;
  if (map->end > UINT64_C (1) << 32 || map->name == NULL
      || strcmp (map->name, "[vdso]") != 0 || !source->setup.this_kernel
      || (map->flags & DWFL_MAPPING_FD)
      || (source->current && kill (pid, 0) == 0))
    return;

  size_t size = map->end - map->start;
  if (processes->vdso32_size == 0)
    {
      processes->vdso32_size = size;
      processes->vdso32_fd = vdso32_open (size);
    }
  if (processes->vdso32_fd >= 0 && processes->vdso32_size == size)
    {
      map->flags |= DWFL_MAPPING_FD;
      map->fd = processes->vdso32_fd;
    }
}

static void
on_mmap (struct processes *processes, const struct event *event)
{
  struct thread *leader = processes_thread (processes, event)->leader;
  leader->process.mapped = true;
  /* By its first sample, a process may be gone.  */
  if (leader->process.command_line == NULL)
    proc_maps_command_line (&processes->maps, leader);
  Dwfl_Mapping map = event->mmap;
  supply_vdso32 (processes, event->pid, &map);
  Dwfl_Process_Tracker *tracker = processes->tracker;
  check (processes, event,
	 dwfl_process_tracker_report_mmap (tracker, event->pid, &map));
}

static void
on_comm (struct processes *processes, const struct event *event)
{
  Dwfl_Process_Tracker *tracker = processes->tracker;
  struct thread *thread = processes_thread (processes, event);
  struct process *process = &thread->leader->process;
  snprintf (thread->comm, sizeof thread->comm, "%s", event->comm.name);
  process->stale |= event->comm.maybe_exec && !process->mapped;
  if (event->comm.found && event->pid == event->tid)
    dwfl_process_tracker_report_proc (tracker, event->pid);
  const char *words = event->comm.command_line;
  if (event->comm.exec || event->comm.maybe_exec)
    {
      free (process->command_line);
      process->command_line = words != NULL ? xstrdup (words) : NULL;
      process->command_line_read = false;
    }
  if (event->comm.exec)
    {
      /* Whichever thread called exec, it is now the main one.  */
      thread->exited = false;
      process->from_birth = process->in_exec = true;
      process->losses = processes->maps.losses;
      check (processes, event,
	     dwfl_process_tracker_report_exec (tracker, event->pid));
    }
}

static void
on_fork (struct processes *processes, const struct event *event)
{
  struct threads *threads = &processes->threads;
  bool unsure = event->parent.maybe_threads;
  const struct thread *known = threads_find (threads, event->parent.tid);
  pid_t parent_pid
      = unsure && known != NULL ? known->leader->tid : event->parent.pid;
  /* perf makes up a fork of each running main thread from itself.  */
  if (event->tid == parent_pid)
    return;

  /* Adding the child can oust its parent.  */
  struct thread parent = { .tid = 0 };
  if (known != NULL && known->leader->tid == parent_pid)
    {
      if (!unsure)
	proc_maps_before (&processes->maps, known->leader);
      parent.process = known->leader->process;
      stpcpy (parent.comm,
	      known->comm[0] != '\0' ? known->comm : known->leader->comm);
    }

  struct thread *child = threads_add (threads, event->pid, event->tid);
  stpcpy (child->comm, parent.comm);
  child->process.mapped = parent.process.mapped;
  child->process.from_birth = parent.process.from_birth;
  child->process.losses = parent.process.losses;
  if (unsure)
    threads_doubt (threads, child);

  /* A parent in another PID namespace has no number here.  */
  Dwfl_Process_Tracker *tracker = processes->tracker;
  check (processes, event,
	 parent_pid > 0
	     ? dwfl_process_tracker_report_fork (tracker, parent_pid,
						 event->pid, event->tid)
	     : dwfl_process_tracker_report_exit (tracker, event->pid, 0));
}

static void
on_exit_event (struct processes *processes, const struct event *event)
{
  struct thread *thread = threads_find (&processes->threads, event->tid);
  if (!event->maybe_lingers)
    dwfl_process_tracker_report_exit (processes->tracker, event->pid,
				      event->tid);
  else if (thread != NULL)
    thread->process.lingering = true;
  if (thread != NULL)
    threads_exit (&processes->threads, thread);
}

void
processes_update (struct processes *processes, const struct event *event)
{
  if (event->type == EVENT_LOST)
    processes->maps.losses += !event->only_samples;
  else if (event->pid <= 0 || event->tid <= 0)
    return;
  else if (event->type == EVENT_MMAP)
    on_mmap (processes, event);
  else if (event->type == EVENT_COMM)
    on_comm (processes, event);
  else if (event->type == EVENT_FORK)
    on_fork (processes, event);
  else if (event->type == EVENT_EXIT)
    on_exit_event (processes, event);
}

static Dwfl *
new_dwfl (Dwfl_Process_Tracker *tracker, pid_t pid __attribute__ ((unused)),
	  void *arg __attribute__ ((unused)))
{
  return dwfl_begin_with_tracker (tracker);
}

Dwfl *
processes_dwfl (struct processes *processes, struct thread *thread)
{
  struct thread *leader = thread->leader;
  if (leader->tid <= 0)
    return NULL;
  if (!thread->exited)
    proc_maps_before (&processes->maps, leader);
  return dwfl_process_tracker_find_pid (
      processes->tracker, leader->tid, thread->exited ? NULL : new_dwfl, NULL);
}

static bool
is_gone (void *arg, const struct thread *thread)
{
  struct processes *processes = arg;
  return (dwfl_process_tracker_find_pid (processes->tracker,
					 thread->leader->tid, NULL, NULL)
	      == NULL
	  && kill (thread->tid, 0) != 0 && errno == ESRCH);
}

void
processes_sweep (struct processes *processes)
{
  int64_t now = clock_ns (CLOCK_MONOTONIC);
  if (processes->sweep_due == 0 || !processes->source->current)
    processes->sweep_due = now + SWEEP_INTERVAL;
  if (now < processes->sweep_due)
    return;
  processes->sweep_due = now + SWEEP_INTERVAL;
  dwfl_process_tracker_sweep (processes->tracker);
  threads_sweep (&processes->threads, is_gone);
}

const char *
processes_command_line (const struct processes *processes,
			struct thread *leader)
{
  struct process *process = &leader->process;
  if (process->command_line == NULL && !process->command_line_read)
    proc_maps_command_line (&processes->maps, leader);
  process->command_line_read = true;
  return process->command_line;
}

const char *
processes_comm (const struct processes *processes, struct thread *thread)
{
  struct thread *leader = thread->leader;
  if (thread->comm[0] != '\0')
    return thread->comm;
  if (leader->comm[0] == '\0' && leader->tid == 0)
    return "swapper";
  if (leader->comm[0] == '\0' && !proc_maps_comm (&processes->maps, leader))
    snprintf (leader->comm, sizeof leader->comm, ":%d", leader->tid);
  return leader->comm;
}
