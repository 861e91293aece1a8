/* Giving short-lived threads their due share of the samples.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include "system.h"
#include "../common/clock.h"
#include "../complete/bpf-copy.h"
#include "oversample.h"

enum
{
  MAX_FACTOR = 16,
  FACTOR_STEP = 4,
  /* Churn rises with each exit and falls by 1 with each period.  An exit
     loses half a period, so churn rises while a tenth of the time is lost.  */
  CHURN_PER_EXIT = 5,
  CHURN_TO_START = 8 * CHURN_PER_EXIT,
  MAX_CHURN = 32 * CHURN_PER_EXIT,
  /* Switching visits every thread.  An event that is switched on stays so
     for this many times as long as that took.  */
  HOLD_FACTOR = 200,
};

#define REPEAT_AFTER (5 * MILLISECOND)
#define PAUSE (100 * MILLISECOND)

void
oversampler_plan (struct oversampler *over, uint64_t limit)
{
  unsigned int factor = MAX_FACTOR;
  while (factor > limit)
    factor /= 2;
  for (; factor > 1 && over->n_fast < MAX_FAST_EVENTS; factor /= FACTOR_STEP)
    over->fast[over->n_fast++].factor = factor;
}

static unsigned int
factor_of (const struct fast_event *fast)
{
  return fast != NULL ? fast->factor : 1;
}

/* Every FACTORth sample would keep step with threads of the same length.  */
static bool
wins_draw (struct oversampler *over, unsigned int factor)
{
  over->random = over->random * UINT64_C (6364136223846793005) + 1;
  return (over->random >> 48) % factor == 0;
}

bool
oversampler_keeps (struct oversampler *over, struct event *event,
		   const struct fast_event *fast)
{
  if (event->type == EVENT_EXIT)
    {
      over->missed += 0.5 / factor_of (over->on);
      for (size_t i = 0; i < over->n_fast; i++)
	over->fast[i].churn
	    = MIN (over->fast[i].churn + CHURN_PER_EXIT, MAX_CHURN);
    }
  if (event->type != EVENT_SAMPLE)
    return true;

  /* The slow event is never switched off, so no thread is left with none.  */
  if (fast != (event->time >= over->switched_at ? over->on : over->former)
      || (over->bpf == NULL && !wins_draw (over, factor_of (fast))))
    return false;
  event->sample.period *= factor_of (fast);
  over->samples++;
  for (size_t i = 0; i < over->n_fast; i++)
    {
      unsigned int periods
	  = i + 1 < over->n_fast ? over->fast[i + 1].factor : 1;
      over->fast[i].churn -= MIN (over->fast[i].churn, periods);
    }
  return true;
}

void
oversampler_pause (struct oversampler *over)
{
  over->paused_until = clock_ns (CLOCK_MONOTONIC) + PAUSE;
}

/* Return the fastest event that is called for, or NULL.  */
static const struct fast_event *
wanted_event (const struct oversampler *over, uint64_t now)
{
  for (const struct fast_event *fast = over->fast;
       fast < over->fast + over->n_fast; fast++)
    if (fast == over->on ? fast->churn > 0 || now < over->held_until
			 : fast->churn >= CHURN_TO_START)
      return fast;
  return NULL;
}

void
oversampler_adjust (struct oversampler *over, bool allowed)
{
  if (over->n_fast == 0 || over->stopped)
    return;
  uint64_t now = clock_ns (CLOCK_MONOTONIC);
  const struct fast_event *wanted
      = allowed && now >= over->paused_until ? wanted_event (over, now) : NULL;
  if (wanted != over->on)
    {
      int64_t spent = clock_ns (CLOCK_THREAD_CPUTIME_ID);
      over->former = over->on;
      over->on = wanted;
      over->switched_at = now;
      over->to_repeat = true;
      if (over->bpf != NULL)
	bpf_copy_thin (over->bpf, factor_of (wanted));
      if (wanted != NULL)
	event_set_enable (&wanted->set, true);
      if (over->former != NULL)
	event_set_enable (&over->former->set, false);
      spent = clock_ns (CLOCK_THREAD_CPUTIME_ID) - spent;
      over->held_until = now + spent * HOLD_FACTOR;
    }
  else if (over->to_repeat && now - over->switched_at > REPEAT_AFTER)
    {
      over->to_repeat = false;
      for (size_t i = 0; i < over->n_fast; i++)
	event_set_enable (&over->fast[i].set, wanted == &over->fast[i]);
    }
}

unsigned int
oversampler_load (const struct oversampler *over)
{
  return over->on != NULL && over->bpf == NULL ? over->on->factor + 1 : 1;
}

double
oversampler_missed (const struct oversampler *over)
{
  /* A few periods are no more than any sampling misses.  */
  if (over->missed < 16)
    return 0;
  return over->missed / (over->missed + (double) over->samples);
}
