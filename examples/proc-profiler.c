/* A profiler that fills a Dwfl for each process from /proc, and throws it away
   when the process maps something, as Sysprof does.  The tracker keeps the
   files and their unwind rules meanwhile.
   SPDX-License-Identifier: GPL-3.0-or-later

   cc -o proc-profiler proc-profiler.c container-find-elf.c sampler.c print.c \
     $(pkg-config --cflags --libs libdw)
   ./proc-profiler make -j4 >out.folded  */

#include <err.h>
#include "container-find-elf.h"
#include "print.h"
#include "sampler.h"

static Dwfl *
create (Dwfl_Process_Tracker *tracker, pid_t pid,
	void *arg __attribute__ ((unused)))
{
  Dwfl *dwfl = dwfl_begin_with_tracker (tracker);
  if (dwfl == NULL || dwfl_linux_proc_report (dwfl, pid) != 0
      || dwfl_report_end (dwfl, NULL, NULL) != 0)
    {
      dwfl_end (dwfl);
      return NULL;
    }
  container_set_pid (dwfl, pid);
  return dwfl;
}

static void
on_sample (const Dwfl_Perf_Sample *sample, void *tracker)
{
  /* A process that has gone cannot be read; profiler.c has no such gap.  */
  Dwfl *dwfl
      = dwfl_process_tracker_find_pid (tracker, sample->pid, create, NULL);
  if (dwfl != NULL)
    print_stack (dwfl, sample);
}

static void
forget (Dwfl_Process_Tracker *tracker, pid_t pid)
{
  dwfl_end (dwfl_process_tracker_find_pid (tracker, pid, NULL, NULL));
}

static void
on_event (const union record *record, void *tracker)
{
  if (record->header.type == PERF_RECORD_MMAP2)
    forget (tracker, record->mmap2.pid);
  else if (record->header.type == PERF_RECORD_EXIT
	   && record->task.tid == record->task.pid)
    forget (tracker, record->task.pid);
}

int
main (int argc, char **argv)
{
  static const Dwfl_Callbacks callbacks = {
    .find_elf = container_find_elf,
    .find_debuginfo = dwfl_standard_find_debuginfo,
  };
  static const struct sampler_callbacks handlers = { on_sample, on_event };
  if (argc < 2)
    errx (64, "usage: %s COMMAND...", argv[0]);

  Dwfl_Process_Tracker *tracker = dwfl_process_tracker_begin (&callbacks);
  if (tracker == NULL)
    errx (2, "%s", dwfl_errmsg (-1));

  int status = sample_command (argv + 1, &handlers, tracker);
  print_counters (tracker);
  dwfl_process_tracker_end (tracker);
  return status;
}
