/* When things in a perf recording happened, by the wall clock.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <sys/stat.h>
#include <system.h>
#include "../common/clock.h"
#include "perf-clock.h"

/* How far the clocks of this machine can be from the time since its boot, and
   how late a bound is believed to be where we may not be its machine.  */
#define MAX_LATENESS (60 * SECOND)

/* How long perf may take from its last record to reading the build IDs, and
   how much longer for each byte of the recording.  */
#define FINISHING (500 * MILLISECOND)
#define FINISHING_PER_BYTE 10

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

/* Return a date for TIME that is earlier than BOUND, or else BOUND.  */
static int64_t
improve (const struct perf_header *header, int64_t bound, uint64_t time)
{
  int64_t date = date_at_latest (perf_clock_of (header), time);
  bool credible = header->hostname[0] != '\0' || date > bound - MAX_LATENESS;
  return date > 0 && credible ? MIN (date, bound) : bound;
}

clockid_t
perf_clock_of (const struct perf_header *header)
{
  return (header->events.count != 0 ? header->events.list[0]->layout.clock
				    : PERF_OWN_CLOCK);
}

int64_t
perf_clock_refine (struct perf_clock *clock, const struct perf_header *header,
		   const char *path, int64_t bound, uint64_t time)
{
  if (time == 0 || time > INT64_MAX / 2 || bound < MAX_LATENESS || path == NULL
      || path[0] != '/')
    return bound;

  struct stat st;
  if (!clock->needed && clock->files_seen++ < MAX_FILES_SEEN
      && (stat (path, &st) != 0
	  || (timespec_ns (st.st_ctim)
	      < MIN (bound, date_of_boot () + (int64_t) time) - MAX_LATENESS)))
    return bound;
  clock->needed = true;
  return improve (header, bound, time);
}

int64_t
perf_clock_written (const char *path)
{
  struct stat st;
  if (stat (path, &st) != 0)
    return 0;
  /* Any other link may be the one that perf made for its cache.  */
  return timespec_ns (st.st_nlink == 1 ? st.st_ctim : st.st_mtim);
}

int64_t
perf_clock_finished (const struct perf_header *header, int64_t bound,
		     uint64_t time)
{
  uint64_t size = MIN (header->data_end, UINT64_C (1) << 48);
  return improve (header, bound, time + FINISHING + size * FINISHING_PER_BYTE);
}
