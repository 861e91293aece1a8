/* A run's time: which part of it is wanted, and when new files are due.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_TIMELINE_H
#define PROFILE_TIMELINE_H 1

#include "../common/source.h"
#include "../common/span.h"

/* Times are on the events' clock.  It starts zeroed, but for the first three
   members.  */
struct timeline
{
  struct span part;  /* What is wanted, from the origin.  */
  uint64_t interval; /* Between rotations, or 0.  */
  bool skips;	     /* There are no files for intervals with no samples.  */

  bool started;
  uint64_t origin; /* The first sample, or when our own sampling began.  */
  struct span wanted;
  /* From the last rotation, or the start of what is wanted, to the latest time
     that has been seen.  */
  struct span period;
  bool rotated;
};

/* Take note that TIME has come.  The first is the origin.  */
void timeline_advance (struct timeline *timeline, uint64_t time);

/* Return whether the period is over at TIME.  If so, it now ends there.  */
bool timeline_due (struct timeline *timeline, uint64_t time);

/* Start the next period, which is to have TIME unless that is due again.
   The origin moves there, and its date *ORIGIN_DATE with it.  */
void timeline_rotate (struct timeline *timeline, uint64_t time,
		      int64_t *origin_date);

/* Return the date of the period, given that of the origin, or 0.  */
int64_t timeline_date (const struct timeline *timeline, int64_t origin_date);

/* Run SOURCE just to return the time from its origin to its end.  */
uint64_t timeline_measure (struct source *source);

#endif /* timeline.h */
