/* Limiting what it costs a program to have its switches watched.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_VALVES_H
#define PROFILE_LIVE_VALVES_H 1

#include "../common/event.h"
#include "event-set.h"

/* Events that are switched off for a while when they have had their share.  */
struct valve
{
  struct event_set *events;
  int64_t price;  /* Each of them has to be earned by so many nanoseconds.  */
  int64_t credit; /* In nanoseconds.  */
  int64_t most;	  /* The credit that it can save up.  */
};

/* While the valve of the switch records is shut, nothing is known of what the
   threads do.  So the window of time that follows stands for that gap too:
   its events are spread over both.  */
struct valves
{
  struct valve records;
  struct valve samples;
  uint64_t adjusted_at;

  /* The current window, or the last.  */
  uint64_t opened_at;
  uint64_t shut_at; /* Or UINT64_MAX.  */
  uint64_t origin;  /* The time to which its start is moved back.  */
  double stretch;

  /* Of the whole run.  */
  uint64_t started_at;
  uint64_t gaps;
};

/* RECORDS and SAMPLES are the events of each, and are enabled.  */
void valves_init (struct valves *valves, struct event_set *records,
		  struct event_set *samples);

/* Count EVENT, and move it to the time that it stands for.  Returns false if
   it has to be dropped, as it is from a gap.  */
bool valves_pass (struct valves *valves, struct event *event);

/* Open or shut the valves.  All records must have been taken from the rings
   just before.  Returns whether a gap has ended.  */
bool valves_adjust (struct valves *valves);

/* Return whether a valve may have to be shut soon.  */
bool valves_strained (const struct valves *valves);

/* Let an event of the time NOW pass as it is, to be the last.  Returns which
   share of the run was in gaps.  */
double valves_end (struct valves *valves, uint64_t now);

#endif /* valves.h */
