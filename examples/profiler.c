/* A profiler that keeps each process's map by the kernel's events.
   SPDX-License-Identifier: GPL-3.0-or-later

   cc -o profiler profiler.c sampler.c print.c \
     $(pkg-config --cflags --libs libdw)
   ./profiler make -j4 >out.folded  */

#include <err.h>
#include <string.h>
#include <sys/mman.h>
#include "print.h"
#include "sampler.h"

#define REREAD_SLOTS 256

struct profiler
{
  Dwfl_Process_Tracker *tracker;
  /* Whether events were ever lost, and some of the processes whose maps have
     been read since the last loss.  */
  bool lost;
  pid_t reread[REREAD_SLOTS];
};

static int
report_mmap (Dwfl_Process_Tracker *tracker, const union record *record)
{
  Dwfl_Mapping mapping = {
    .size = sizeof mapping,
    .flags = record->mmap2.prot & PROT_EXEC ? DWFL_MAPPING_EXEC : 0,
    .start = record->mmap2.start,
    .end = record->mmap2.start + record->mmap2.length,
    .offset = record->mmap2.offset,
    .name = record->mmap2.name,
    /* With these, another file at that path is not taken for this one.  */
    .dev_major = record->mmap2.major,
    .dev_minor = record->mmap2.minor,
    .inode = record->mmap2.inode,
    .inode_generation = record->mmap2.generation,
  };
  return dwfl_process_tracker_report_mmap (tracker, record->mmap2.pid,
					   &mapping);
}

/* For a new thread too, whose process is then its own parent.  */
static int
report_fork (Dwfl_Process_Tracker *tracker, const union record *record)
{
  return dwfl_process_tracker_report_fork (tracker, record->task.parent,
					   record->task.pid, record->task.tid);
}

static void
on_event (const union record *record, void *arg)
{
  struct profiler *profiler = arg;
  Dwfl_Process_Tracker *tracker = profiler->tracker;
  int result = 0;
  switch (record->header.type)
    {
    case PERF_RECORD_MMAP2:
      result = report_mmap (tracker, record);
      break;
    case PERF_RECORD_COMM:
      if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
	result = dwfl_process_tracker_report_exec (tracker, record->comm.pid);
      break;
    case PERF_RECORD_FORK:
      result = report_fork (tracker, record);
      break;
    case PERF_RECORD_EXIT:
      result = dwfl_process_tracker_report_exit (tracker, record->task.pid,
						 record->task.tid);
      break;
    case PERF_RECORD_LOST:
      /* Any process may have mapped something, or have ended.  */
      warnx ("records were lost");
      profiler->lost = true;
      memset (profiler->reread, 0, sizeof profiler->reread);
      dwfl_process_tracker_sweep (tracker);
      break;
    default:
      break;
    }
  if (result != 0)
    warnx ("cannot follow an event: %s", dwfl_errmsg (-1));
}

static void
on_sample (const Dwfl_Perf_Sample *sample, void *arg)
{
  struct profiler *profiler = arg;
  pid_t *reread = &profiler->reread[sample->pid % REREAD_SLOTS];
  if (profiler->lost && *reread != sample->pid)
    {
      /* If the process has gone, this fails and its map stays as it was.  */
      dwfl_process_tracker_report_proc (profiler->tracker, sample->pid);
      *reread = sample->pid;
    }

  Dwfl *dwfl = dwfl_process_tracker_find_pid (profiler->tracker, sample->pid,
					      NULL, NULL);
  if (dwfl != NULL)
    print_stack (dwfl, sample);
}

int
main (int argc, char **argv)
{
  static const Dwfl_Callbacks callbacks = {
    .find_elf = dwfl_process_tracker_find_elf,
    .find_debuginfo = dwfl_standard_find_debuginfo,
  };
  static const struct sampler_callbacks handlers = { on_sample, on_event };
  if (argc < 2)
    errx (64, "usage: %s COMMAND...", argv[0]);

  struct profiler profiler
      = { .tracker = dwfl_process_tracker_begin (&callbacks) };
  if (profiler.tracker == NULL)
    errx (2, "%s", dwfl_errmsg (-1));

  int status = sample_command (argv + 1, &handlers, &profiler);
  print_counters (profiler.tracker);
  dwfl_process_tracker_end (profiler.tracker);
  return status;
}
