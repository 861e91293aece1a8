/* From the times of events, and of processes, to the wall clock.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_DATES_H
#define PROFILE_DATES_H 1

#include <stdint.h>
#include <sys/types.h>
#include <time.h>

/* The clock of a perf event that has not asked for another.  */
#define PERF_OWN_CLOCK ((clockid_t) -1)

/* A date is in nanoseconds since the epoch, or 0 if it is not known.  */

/* Return a date no earlier than that of TIME on this machine's CLOCK.  That
   holds for a time of an earlier boot too.  The first call for PERF_OWN_CLOCK
   can take some milliseconds.  */
int64_t date_at_latest (clockid_t clock, uint64_t time);

/* Likewise for a date no later, if TIME is of this boot.  */
int64_t date_at_earliest (clockid_t clock, uint64_t time);

int64_t date_of_boot (void);

/* Return a date no later than the start of the running process PID.  */
int64_t date_of_process (pid_t pid);

#endif /* dates.h */
