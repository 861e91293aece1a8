/* Limiting what it costs a program to have its switches watched.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include "system.h"
#include "../common/clock.h"
#include "valves.h"

/* The records of a switch cost the thread over a microsecond, and a sample
   several times that.  */
#define SWITCHES_A_SECOND 20000
#define SAMPLES_A_SECOND 1000

/* A burst may use what was saved up in this time.  */
#define MAX_RECORD_CREDIT (250 * MILLISECOND)
#define MAX_SAMPLE_CREDIT SECOND
/* A valve opens again with this much.  */
#define CREDIT_TO_OPEN (25 * MILLISECOND)
/* Any event at all costs each switch half a microsecond, so a program that
   switches very often can afford less.  A shut valve earns this much slower.
 */
#define PENALTY 2
/* How soon a burst is noticed, and the end of a window.  */
#define LONG_PATIENCE (8 * MILLISECOND)
#define SHORT_PATIENCE MILLISECOND
#define REPEAT_AFTER (200 * MILLISECOND)

static struct valve
new_valve (int64_t rate, int64_t most)
{
  return (struct valve){ true, SECOND / rate, most, most };
}

void
valves_init (struct valves *valves, const struct sampler *sampler)
{
  uint64_t now = clock_ns (CLOCK_MONOTONIC);
  *valves = (struct valves){
    .sampler = sampler,
    .records = new_valve (SWITCHES_A_SECOND, MAX_RECORD_CREDIT),
    .samples = new_valve (SAMPLES_A_SECOND, MAX_SAMPLE_CREDIT),
    .adjusted_at = now,
    .started_at = now,
    .shut_at = UINT64_MAX,
    .stretch = 1,
  };
}

/* Return the time that TIME, which is in the window, stands for.  */
static uint64_t
spread (const struct valves *valves, uint64_t time)
{
  double offset = (double) (time - valves->opened_at) * valves->stretch;
  return (offset < (double) (time - valves->origin)
	      ? valves->origin + (uint64_t) offset
	      : time);
}

bool
valves_pass (struct valves *valves, struct event *event)
{
  if (event->type == EVENT_SWITCH && event->entered != THREAD_RUNNING)
    valves->records.credit -= valves->records.price;
  else if (event->type == EVENT_SAMPLE && event->sample.counter->switches
	   && event->sample.state == THREAD_RUNNING)
    valves->samples.credit -= valves->samples.price;

  bool in_window
      = event->time >= valves->opened_at && event->time <= valves->shut_at;
  /* Otherwise a thread would seem to run from its last switch on.  */
  if (in_window && (event_is_frequent (event) || event->type == EVENT_EXIT))
    event->time = spread (valves, event->time);
  return in_window || !event_is_frequent (event);
}

/* Let VALVE earn ELAPSED.  Returns whether it should be open.  */
static bool
earn (struct valve *valve, int64_t elapsed)
{
  elapsed /= valve->open ? 1 : PENALTY;
  /* A burst that we were slow to notice must not cause a long gap.  */
  valve->credit
      = MAX (MIN (valve->credit + elapsed, valve->most), -valve->most / 8);
  return valve->credit >= (valve->open ? 0 : CREDIT_TO_OPEN);
}

/* Expect the window that opens at NOW to be as long as the last.  If it is
   shorter, the next makes up for that.  */
static void
open_window (struct valves *valves, uint64_t now)
{
  uint64_t length = MIN (valves->shut_at - valves->opened_at, CREDIT_TO_OPEN);
  valves->gaps += now - valves->shut_at;
  valves->origin = spread (valves, valves->shut_at);
  valves->stretch = 1 + (double) (now - valves->origin) / (double) length;
  valves->opened_at = now;
  valves->shut_at = UINT64_MAX;
}

bool
valves_adjust (struct valves *valves)
{
  uint64_t now = clock_ns (CLOCK_MONOTONIC);
  int64_t elapsed = now - valves->adjusted_at;
  bool open = earn (&valves->records, elapsed);
  bool sampling = earn (&valves->samples, elapsed) && open;
  bool opens = open && !valves->records.open;
  bool repeat = valves->repeat_at != 0 && now >= valves->repeat_at;
  if (open != valves->records.open || sampling != valves->samples.open)
    valves->repeat_at = now + REPEAT_AFTER;
  else if (repeat)
    valves->repeat_at = 0;

  if (!open && valves->records.open)
    valves->shut_at = now;
  if (open != valves->records.open || repeat)
    sampler_enable (valves->sampler, open);
  /* With many threads that takes long, and their records are not all there
     before it is done.  */
  valves->adjusted_at = clock_ns (CLOCK_MONOTONIC);
  if (opens)
    open_window (valves, valves->adjusted_at);
  if (sampling != valves->samples.open || repeat)
    event_set_enable (&valves->sampler->switch_samples, sampling);
  valves->records.open = open;
  valves->samples.open = sampling;
  return opens;
}

static bool
is_strained (const struct valve *valve)
{
  return valve->open && valve->credit < valve->most / 2;
}

int64_t
valves_patience (const struct valves *valves)
{
  if (!valves->records.open)
    return (CREDIT_TO_OPEN - valves->records.credit) * PENALTY;
  return (is_strained (&valves->records) || is_strained (&valves->samples)
	      ? SHORT_PATIENCE
	      : LONG_PATIENCE);
}

double
valves_end (struct valves *valves, uint64_t now)
{
  if (valves->shut_at < now)
    valves->gaps += now - valves->shut_at;
  valves->opened_at = valves->origin = valves->shut_at = now;
  return (double) valves->gaps / (double) (now - valves->started_at);
}
