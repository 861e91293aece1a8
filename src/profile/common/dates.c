/* From the times of events, and of processes, to the wall clock.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef HAVE_LINUX_PERF_EVENT_H
# include <linux/perf_event.h>
# include <sys/mman.h>
# include <sys/syscall.h>
#endif
#include <system.h>
#include "clock.h"
#include "dates.h"

/* The times of files and processes lag the clock by up to a tick.  */
#define TICKS (20 * MILLISECOND)

/* The only way to read perf's clock is to get a record, so sample ourselves
   for a moment.  Any delay makes the result too high, which is the safe side.
 */
static int64_t
measure_offset (void)
{
  int64_t offset = 0;
#ifdef HAVE_LINUX_PERF_EVENT_H
  struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
				  .size = sizeof attr,
				  .config = PERF_COUNT_SW_CPU_CLOCK,
				  .sample_period = 100000,
				  .sample_type = PERF_SAMPLE_TIME,
				  .exclude_kernel = 1,
				  .exclude_hv = 1 };
  int fd
      = syscall (SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd < 0)
    return 0;
  size_t page = getpagesize ();
  struct perf_event_mmap_page *ring
      = mmap (NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  close (fd);
  if (ring == MAP_FAILED)
    return 0;

  const struct record
  {
    struct perf_event_header header;
    uint64_t time;
  } *records = (void *) ((char *) ring + page);
  /* Count CPU time, as a busy machine may not let us run for a while.  */
  clock_t give_up = clock () + CLOCKS_PER_SEC / 4;
  for (size_t seen = 0; seen < 4 && clock () < give_up;)
    if (__atomic_load_n (&ring->data_head, __ATOMIC_ACQUIRE)
	> seen * sizeof *records)
      {
	if (records[seen].header.type != PERF_RECORD_SAMPLE)
	  break;
	int64_t now = clock_ns (CLOCK_REALTIME) - records[seen++].time;
	offset = offset == 0 ? now : MIN (offset, now);
      }
  munmap (ring, 2 * page);
#endif
  return offset;
}

/* Return the date of TIME on CLOCK, if that has run ever since.  */
static int64_t
convert (clockid_t clock, uint64_t time)
{
  static bool measured;
  static int64_t own_offset;
  if (time == 0 || time > INT64_MAX / 2)
    return 0;

  int64_t offset = 0;
  int64_t now;
  if (clock == PERF_OWN_CLOCK)
    {
      offset = own_offset = measured ? own_offset : measure_offset ();
      measured = true;
    }
  else if (clock >= 0 && (now = clock_ns (clock)) != 0)
    offset = clock_ns (CLOCK_REALTIME) - now;
  return offset == 0 ? 0 : (int64_t) time + offset;
}

/* Return by how much two clocks can have drifted apart since DATE.  */
static int64_t
drift (int64_t date)
{
  return MILLISECOND + MAX (clock_ns (CLOCK_REALTIME) - date, 0) / 2000;
}

int64_t
date_at_latest (clockid_t clock, uint64_t time)
{
  int64_t date = convert (clock, time);
  return date == 0 ? 0 : date + drift (date);
}

int64_t
date_at_earliest (clockid_t clock, uint64_t time)
{
  /* Most clocks stand still while the machine sleeps.  */
  int64_t slept = clock_ns (CLOCK_BOOTTIME) - clock_ns (CLOCK_MONOTONIC);
  int64_t date = convert (clock, time);
  return date == 0 ? 0 : date - drift (date) - MAX (slept, 0) - TICKS;
}

int64_t
date_of_boot (void)
{
  return clock_ns (CLOCK_REALTIME) - clock_ns (CLOCK_BOOTTIME);
}

int64_t
date_of_process (pid_t pid)
{
  char path[32], text[1024];
  snprintf (path, sizeof path, "/proc/%d/stat", (int) pid);
  FILE *file = fopen (path, "re");
  if (file == NULL)
    return 0;
  text[fread (text, 1, sizeof text - 1, file)] = '\0';
  fclose (file);

  /* The start time is the 20th field after the name, in clock ticks.  */
  const char *field = strrchr (text, ')');
  for (int i = 0; i < 20 && field != NULL; i++)
    field = strchr (field + 1, ' ');
  if (field == NULL)
    return 0;
  int64_t start = strtoll (field, NULL, 10) * (SECOND / sysconf (_SC_CLK_TCK));
  return date_of_boot () + start - TICKS;
}
