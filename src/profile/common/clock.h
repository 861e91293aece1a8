/* Times in nanoseconds.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_CLOCK_H
#define PROFILE_CLOCK_H 1

#include <stdint.h>
#include <time.h>

#define MILLISECOND INT64_C (1000000)
#define SECOND INT64_C (1000000000)

static inline int64_t
timespec_ns (struct timespec time)
{
  /* A file's time can be anything; wrapping around does no harm.  */
  return (int64_t) ((uint64_t) time.tv_sec * SECOND + time.tv_nsec);
}

/* Read CLOCK.  CLOCK_MONOTONIC is that of perf's records, which no time
   namespace shifts.  Returns 0 for a clock that does not exist.  */
int64_t clock_ns (clockid_t clock);

#endif /* clock.h */
