/* Limiting what it costs a program to have its switches watched.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_VALVES_H
#define PROFILE_LIVE_VALVES_H 1

#include "sampler.h"

/* Events that are switched off for a while when they have had their share.  */
struct valve
{
  bool open;
  int64_t price;  /* Each of them has to be earned by so many nanoseconds.  */
  int64_t credit; /* In nanoseconds.  */
  int64_t most;	  /* The credit that it can save up.  */
};

/* While the valve of the switch records is shut, nothing is known of what the
   threads do.  So the window of time that follows stands for that gap too:
   its events are spread over both.  */
struct valves
{
  const struct sampler *sampler;
  struct valve records; /* Of switches, and with them all samples.  */
  struct valve samples; /* Of switches.  */
  uint64_t adjusted_at;
  uint64_t repeat_at; /* When to switch the events once more, or 0.  */

  /* The current window, or the last.  */
  uint64_t opened_at;
  uint64_t shut_at; /* Or UINT64_MAX.  */
  uint64_t origin;  /* The time to which its start is moved back.  */
  double stretch;

  /* Of the whole run.  */
  uint64_t started_at;
  uint64_t gaps;
};

void valves_init (struct valves *valves, const struct sampler *sampler);

/* Count EVENT, and move it to the time that it stands for.  Returns false if
   it has to be dropped, as it is from a gap.  */
bool valves_pass (struct valves *valves, struct event *event);

/* Open or shut the valves.  All records must have been taken from the rings
   just before.  Returns whether a gap has ended.  */
bool valves_adjust (struct valves *valves);

/* Return how soon to adjust them again, at the latest.  */
int64_t valves_patience (const struct valves *valves);

/* Let an event of the time NOW pass as it is, to be the last.  Returns which
   share of the run was in gaps.  */
double valves_end (struct valves *valves, uint64_t now);

#endif /* valves.h */
