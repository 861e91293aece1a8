/* What the tracker's tests have in common.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef CHECK_H
#define CHECK_H 1

#include <config.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include ELFUTILS_HEADER (dwfl)

#define CHECK(condition)                                                      \
 ((condition) ? (void) 0 : check_failed (__FILE__, __LINE__, #condition))

/* Placed after a call, so that it is not turned into a jump.  */
#define KEEP() __asm__ volatile("" ::: "memory")

static inline __attribute__ ((noreturn)) void
check_failed (const char *file, int line, const char *condition)
{
  fprintf (stderr, "%s:%d: failed: %s (last error: %s)\n", file, line,
	   condition, dwfl_errmsg (-1));
  abort ();
}

static const Dwfl_Callbacks tracker_callbacks
    = { .find_elf = dwfl_process_tracker_find_elf,
	.find_debuginfo = dwfl_standard_find_debuginfo };

static const Dwfl_Callbacks stock_callbacks
    = { .find_elf = dwfl_linux_proc_find_elf,
	.find_debuginfo = dwfl_standard_find_debuginfo };

static inline Dwfl_Process_Tracker *
new_tracker (uint64_t flags)
{
  Dwfl_Process_Tracker *tracker
      = dwfl_process_tracker_begin (&tracker_callbacks);
  const Dwfl_Tracker_Options options
      = { .size = sizeof options, .flags = flags };
  CHECK (tracker != NULL);
  CHECK (dwfl_process_tracker_configure (tracker, &options) == 0);
  return tracker;
}

static inline Dwfl_Tracker_Counters
counters_of (Dwfl_Process_Tracker *tracker)
{
  Dwfl_Tracker_Counters counters = { .size = sizeof counters };
  CHECK (dwfl_process_tracker_counters (tracker, &counters) == 0);
  return counters;
}

/* Give DWFL the modules of PID, the classic way.  */
static inline Dwfl *
report_classic (Dwfl *dwfl, pid_t pid)
{
  CHECK (dwfl != NULL);
  dwfl_report_begin (dwfl);
  CHECK (dwfl_linux_proc_report (dwfl, pid) == 0);
  CHECK (dwfl_report_end (dwfl, NULL, NULL) == 0);
  return dwfl;
}

static inline Dwfl *
dwfl_of (Dwfl_Process_Tracker *tracker, pid_t pid)
{
  return dwfl_process_tracker_find_pid (tracker, pid, NULL, NULL);
}

#endif /* check.h */
