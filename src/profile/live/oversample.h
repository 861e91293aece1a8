/* Giving short-lived threads their due share of the samples.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_OVERSAMPLE_H
#define PROFILE_LIVE_OVERSAMPLE_H 1

#include "../common/event.h"
#include "event-set.h"

/* A new thread's event starts with a whole period to go, and what is left of
   one is lost when the thread ends.  So a thread that lives for less than a
   period is never sampled.  While many threads end, we therefore use a second
   event that is FACTOR times as fast, and keep one of its samples in FACTOR at
   random.  Each sample still stands for one period of the first.  */
struct oversampler
{
  unsigned int factor;	 /* A power of two; 1 if there is no fast event.  */
  struct completer *bpf; /* If not NULL, this thins out the samples.  */

  struct event_set fast;

  bool on;
  uint64_t switched_at; /* Or 0.  */
  uint64_t paused_until;
  bool to_repeat;
  bool stopped; /* For the caller to set, so that nothing is enabled again.  */
  unsigned int churn;
  uint64_t random;

  /* Of the whole run.  */
  double missed; /* In periods.  */
  uint64_t samples;
};

/* Take each EVENT, which came from a FAST event or not.  Returns whether to
   keep it, and may change its period.  */
bool oversampler_keeps (struct oversampler *over, struct event *event,
			bool fast);

/* Switch the fast events on or off, as the events so far suggest, but off
   unless ALLOWED.  */
void oversampler_adjust (struct oversampler *over, bool allowed);

/* Do without them for a while, since they fill the rings too fast.  */
void oversampler_pause (struct oversampler *over);

/* Return how many records the rings now get for each sample that is kept.  */
unsigned int oversampler_load (const struct oversampler *over);

/* Estimate which share of the time went unsampled as threads ended.  */
double oversampler_missed (const struct oversampler *over);

#endif /* oversample.h */
