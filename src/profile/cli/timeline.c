/* A run's time: which part of it is wanted, and when new files are due.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <system.h>
#include "timeline.h"

struct measurer
{
  struct sink sink;
  struct timeline timeline;
};

static uint64_t
later (uint64_t time, uint64_t by)
{
  return time + MIN (by, UINT64_MAX - time);
}

void
timeline_advance (struct timeline *timeline, uint64_t time)
{
  if (!timeline->started)
    {
      timeline->started = true;
      timeline->origin = time;
      timeline->wanted = (struct span){ later (time, timeline->part.start),
					later (time, timeline->part.end) };
      timeline->period.start = timeline->period.end = timeline->wanted.start;
    }
  timeline->period.end
      = MAX (timeline->period.end, MIN (time, timeline->wanted.end));
}

bool
timeline_due (struct timeline *timeline, uint64_t time)
{
  if (timeline->interval == 0 || !timeline->started)
    return false;
  uint64_t end = later (timeline->period.start, timeline->interval);
  if (time < end || end >= timeline->wanted.end)
    return false;
  timeline->period.end = end;
  return true;
}

void
timeline_rotate (struct timeline *timeline, uint64_t time,
		 int64_t *origin_date)
{
  uint64_t start = timeline->period.end, interval = timeline->interval;
  time = MIN (time, timeline->wanted.end - 1);
  if (timeline->skips && interval != 0 && time > start)
    start += (time - start) / interval * interval;
  timeline->period = (struct span){ start, start };
  timeline->rotated = true;
  *origin_date = timeline_date (timeline, *origin_date);
  timeline->origin = start;
}

int64_t
timeline_date (const struct timeline *timeline, int64_t origin_date)
{
  if (origin_date == 0 || timeline->period.start < timeline->origin)
    return origin_date;
  return (int64_t) (origin_date + (timeline->period.start - timeline->origin));
}

static void
measure_event (struct sink *sink, const struct event *event)
{
  if (event_is_frequent (event))
    timeline_advance (&((struct measurer *) sink)->timeline, event->time);
}

static void
do_nothing (struct sink *sink __attribute__ ((unused)))
{
}

uint64_t
timeline_measure (struct source *source)
{
  struct measurer measurer = {
    .sink = { .event = measure_event, .idle = do_nothing },
    .timeline.part = ALL_TIME,
  };
  source->run (source, &measurer.sink);
  return span_length (measurer.timeline.period);
}
