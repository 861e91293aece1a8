/* When things in a perf recording happened, by the wall clock.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <sys/stat.h>
#ifdef HAVE_LINUX_PERF_EVENT_H
# include <linux/perf_event.h>
# include <sys/mman.h>
# include <sys/syscall.h>
#endif
#include <system.h>
#include "../common/clock.h"
#include "perf-clock.h"

/* How late a bound is believed to be at most.  */
#define MAX_LATENESS (60 * SECOND)

/* Old files leave no doubt, but past so many it is quicker to read the clock
   than to ask for their age.  */
#define MAX_FILES_SEEN 256

int64_t
perf_clock_bound (const struct perf_header *header, int64_t end, uint64_t time)
{
  /* Allow for a clock that is slightly fast, for file times that lag by a
     tick, and for mappings that perf found with no time.  */
  time = MAX (time, header->first_sample_time);
  if (time >= header->last_sample_time)
    return end;
  uint64_t before_end = header->last_sample_time - time;
  before_end -= MIN (before_end, before_end / 256 + 10 * MILLISECOND);
  return before_end < (uint64_t) MAX (end, 0) ? end - (int64_t) before_end
					      : end;
}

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

/* Likewise for a clock that can be read.  */
static int64_t
read_offset (clockid_t id)
{
  struct timespec now;
  if (id < 0 || clock_gettime (id, &now) != 0)
    return 0;
  return clock_ns (CLOCK_REALTIME) - timespec_ns (now);
}

int64_t
perf_clock_refine (struct perf_clock *clock, clockid_t id, const char *path,
		   int64_t bound, uint64_t time)
{
  struct stat st;
  if (time == 0 || time > INT64_MAX / 2 || bound < MAX_LATENESS || path == NULL
      || path[0] != '/')
    return bound;
  if (!clock->tried && clock->files_seen++ < MAX_FILES_SEEN
      && (stat (path, &st) != 0
	  || timespec_ns (st.st_mtim) < bound - MAX_LATENESS))
    return bound;
  if (!clock->tried)
    clock->offset
	= id == PERF_OWN_CLOCK ? measure_offset () : read_offset (id);
  clock->tried = true;

  /* The two clocks drift apart.  After a reboot or a suspend the result is
     anything, and hardly ever within reach of BOUND.  */
  int64_t exact = (int64_t) time + clock->offset;
  exact += MILLISECOND + MAX (clock_ns (CLOCK_REALTIME) - exact, 0) / 2000;
  return exact < bound && exact > bound - MAX_LATENESS ? exact : bound;
}
