/* Giving short-lived threads their due share of the samples.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_OVERSAMPLE_H
#define PROFILE_LIVE_OVERSAMPLE_H 1

#include "../common/event.h"
#include "event-set.h"

enum
{
  MAX_FAST_EVENTS = 2
};

/* A new thread's event starts with a whole period to go, and what is left of
   one is lost when the thread ends.  So a thread that lives for less than a
   period is never sampled.  While many threads end, we therefore use an event
   that is some factor faster, and keep one of its samples in so many at
   random.  Each sample still stands for one period of the first.

   Interrupts slow the program, so the factor is the least that will do.  The
   kernel cannot change the period of an inherited event, so each factor has
   its own.  It starts as zero.  */
struct oversampler
{
  struct fast_event
  {
    unsigned int factor; /* A power of two.  */
    unsigned int churn;	 /* How badly the next slower event would do.  */
    struct event_set set;
  } fast[MAX_FAST_EVENTS]; /* The fastest first.  */
  size_t n_fast;
  struct completer *bpf; /* If not NULL, this thins out the samples.  */

  /* The event in use since SWITCHED_AT, and before; NULL for the slow one.  */
  const struct fast_event *on;
  const struct fast_event *former;
  uint64_t switched_at;
  uint64_t held_until;
  uint64_t paused_until;
  bool to_repeat;
  bool stopped; /* For the caller to set, so that nothing is enabled again.  */
  uint64_t random;

  /* Of the whole run.  */
  double missed; /* In periods.  */
  uint64_t samples;
};

/* Plan fast events that are up to LIMIT times as fast as the slow one.  */
void oversampler_plan (struct oversampler *over, uint64_t limit);

/* Take each EVENT, which came from the event FAST, or from another if that is
   NULL.  Returns whether to keep it, and may change its period.  */
bool oversampler_keeps (struct oversampler *over, struct event *event,
			const struct fast_event *fast);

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
