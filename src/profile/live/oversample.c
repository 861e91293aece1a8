/* Giving short-lived threads their due share of the samples.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include "system.h"
#include "../common/clock.h"
#include "../complete/bpf-copy.h"
#include "oversample.h"

enum
{
  /* Churn rises with each exit and falls by 1 with each sample.  An exit
     loses half a period, so churn rises while a tenth of the time is lost.  */
  CHURN_PER_EXIT = 5,
  CHURN_TO_START = 8 * CHURN_PER_EXIT,
  MAX_CHURN = 32 * CHURN_PER_EXIT,
};

#define REPEAT_AFTER (5 * MILLISECOND)
#define PAUSE (100 * MILLISECOND)

/* Every FACTORth sample would keep step with threads of the same length.  */
static bool
wins_draw (struct oversampler *over)
{
  over->random = over->random * UINT64_C (6364136223846793005) + 1;
  return (over->random >> 48) % over->factor == 0;
}

bool
oversampler_keeps (struct oversampler *over, struct event *event, bool fast)
{
  if (event->type == EVENT_EXIT)
    {
      over->missed += over->on ? 0.5 / over->factor : 0.5;
      over->churn = MIN (over->churn + CHURN_PER_EXIT, MAX_CHURN);
    }
  if (event->type != EVENT_SAMPLE)
    return true;

  /* The slow event is never switched off, so no thread is left with none.  */
  bool was_on = over->on == (event->time >= over->switched_at);
  if (fast != was_on || (fast && over->bpf == NULL && !wins_draw (over)))
    return false;
  if (fast)
    event->sample.period *= over->factor;
  over->samples++;
  over->churn -= over->churn > 0;
  return true;
}

void
oversampler_pause (struct oversampler *over)
{
  over->paused_until = clock_ns (CLOCK_MONOTONIC) + PAUSE;
}

void
oversampler_adjust (struct oversampler *over, bool allowed)
{
  if (over->fast.count == 0 || over->stopped)
    return;
  uint64_t now = clock_ns (CLOCK_MONOTONIC);
  bool wanted = (allowed && over->churn >= (over->on ? 1 : CHURN_TO_START)
		 && now >= over->paused_until);
  if (wanted != over->on)
    {
      over->on = wanted;
      over->switched_at = now;
      over->to_repeat = true;
      if (over->bpf != NULL)
	bpf_copy_thin (over->bpf, wanted ? over->factor : 1);
      event_set_enable (&over->fast, wanted);
    }
  else if (over->to_repeat && now - over->switched_at > REPEAT_AFTER)
    {
      over->to_repeat = false;
      event_set_enable (&over->fast, wanted);
    }
}

unsigned int
oversampler_load (const struct oversampler *over)
{
  return over->on && over->bpf == NULL ? over->factor + 1 : 1;
}

double
oversampler_missed (const struct oversampler *over)
{
  /* A few periods are no more than any sampling misses.  */
  if (over->missed < 16)
    return 0;
  return over->missed / (over->missed + (double) over->samples);
}
