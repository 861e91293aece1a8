/* When things in a perf recording happened, by the wall clock.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PERF_CLOCK_H
#define PROFILE_PERF_CLOCK_H 1

#include "perf-header.h"

/* A file that was written in place after it was mapped has the same inode, and
   only its time tells.  But perf's clock has no date, so each of these returns
   a time since the epoch that is surely no earlier than perf's TIME.  END is
   such a time for the whole recording.  */

/* It starts as zero.  */
struct perf_clock
{
  bool needed; /* Some file has left doubt.  */
  unsigned int files_seen;
};

clockid_t perf_clock_of (const struct perf_header *header);

/* Go by how long before the last sample TIME is.  This is late by as long as
   perf took to finish.  */
int64_t perf_clock_bound (const struct perf_header *header, int64_t end,
			  uint64_t time);

/* The rest is for recordings from the kernel that runs now.  A copy of one has
   a BOUND that is late by any amount.  */

/* Improve on BOUND, from that call, if it leaves doubt about the file at
   PATH.  */
int64_t perf_clock_refine (struct perf_clock *clock,
			   const struct perf_header *header, const char *path,
			   int64_t bound, uint64_t time);

/* Improve on BOUND for when perf had read the build IDs, given that it
   stopped recording at TIME.  */
int64_t perf_clock_finished (const struct perf_header *header, int64_t bound,
			     uint64_t time);

/* Return when the file at PATH was last written, as far as that can be
   told, or 0.  */
int64_t perf_clock_written (const char *path);

#endif /* perf-clock.h */
