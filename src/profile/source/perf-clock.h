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
  bool tried;
  unsigned int files_seen;
  int64_t offset; /* From the running kernel's perf clock, or 0.  */
};

/* Go by how long before the last sample TIME is.  This is late by as long as
   perf took to finish.  */
int64_t perf_clock_bound (const struct perf_header *header, int64_t end,
			  uint64_t time);

/* Improve on BOUND, from that call, if it leaves doubt about the file at PATH
   and the recording was made since this machine last booted.  TIME is on the
   clock ID, which is the same in each call.  */
int64_t perf_clock_refine (struct perf_clock *clock, clockid_t id,
			   const char *path, int64_t bound, uint64_t time);

#endif /* perf-clock.h */
