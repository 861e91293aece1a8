/* The events of a perf recording, and which one a record belongs to.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <inttypes.h>
#include <stdlib.h>
#include <libeu.h>
#include "../common/clock.h"
#include "perf-events.h"

#define MAX_EVENTS 16384
#define MAX_IDS (512 * 1024)

enum
{
  TYPE_HARDWARE = 0,
  TYPE_SOFTWARE = 1,
  TYPE_CACHE = 3,
  SOFTWARE_TASK_CLOCK = 1,
  SOFTWARE_DUMMY = 9,
};

/* Name an event as perf does, for recordings that do not say.  */
static char *
default_name (const struct perf_layout *layout)
{
  static const char *const names[][6] = {
    [TYPE_HARDWARE] = { "cycles", "instructions", "cache-references",
			"cache-misses", "branches", "branch-misses" },
    [TYPE_SOFTWARE] = { "cpu-clock", "task-clock", "page-faults",
			"context-switches", "cpu-migrations", "minor-faults" },
  };
  if (layout->type <= TYPE_SOFTWARE && layout->config < 6)
    return xstrdup (names[layout->type][layout->config]);
  return xasprintf ("%" PRIu32 "/%#" PRIx64 "/", layout->type, layout->config);
}

/* On a CPU with two kinds of core, one event is opened once for each, with
   the kind in the top half of its number.  */
static bool
same_on_other_cores (const struct perf_layout *a, const struct perf_layout *b)
{
  return ((a->type == TYPE_HARDWARE || a->type == TYPE_CACHE)
	  && a->type == b->type && a->config != b->config
	  && (uint32_t) a->config == (uint32_t) b->config);
}

static struct perf_event *
new_event (const struct perf_events *events, const struct cursor *attr)
{
  struct perf_event *event = xcalloc (1, sizeof *event);
  struct perf_layout *layout = &event->layout;
  struct counter *counter = &event->counter;
  perf_layout_init (layout, attr->next, attr->left, attr->swap);
  counter->name = event->name = default_name (layout);
  counter->index = events->count;
  counter->nanoseconds = (layout->type == TYPE_SOFTWARE
			  && layout->config <= SOFTWARE_TASK_CLOCK);
  if (!layout->frequency)
    counter->period = layout->period;
  else if (counter->nanoseconds && layout->period != 0)
    counter->period = SECOND / layout->period;

  layout->counter = counter;
  for (size_t i = events->count; i-- > 0;)
    if (same_on_other_cores (layout, &events->list[i]->layout))
      layout->counter = events->list[i]->layout.counter;
  return event;
}

bool
perf_events_add (struct perf_events *events, const struct cursor *attr,
		 struct cursor *ids)
{
  if (events->count == MAX_EVENTS
      || ids->left / 8 > MAX_IDS - events->ids.count)
    return false;

  events->ids.value_size = sizeof (int);
  while (ids->left >= 8)
    {
      uint64_t id = take64 (ids);
      int *index = intern_value (&events->ids,
				 intern (&events->ids, &id, sizeof id, NULL));
      *index = (int) events->count;
    }
  struct perf_event *event = new_event (events, attr);
  events->list = xrealloc (events->list,
			   (events->count + 1) * sizeof (struct perf_event *));
  events->list[events->count++] = event;
  return true;
}

int
perf_events_find (const struct perf_events *events, uint64_t id)
{
  const int *index = intern_find (&events->ids, &id, sizeof id);
  return index == NULL ? -1 : *index;
}

uint64_t
perf_events_rise (struct perf_events *events, uint64_t id, pid_t tid,
		  uint64_t count)
{
  struct intern *counts = &events->counts;
  uint64_t key[] = { id, tid };
  counts->value_size = sizeof count;
  if (counts->count < MAX_IDS)
    intern (counts, key, sizeof key, NULL);
  uint64_t *last = intern_find (counts, key, sizeof key);
  if (last == NULL)
    return 0;

  /* A new thread may have the number of an old one.  */
  uint64_t rise = count >= *last ? count - *last : count;
  *last = count;
  return rise;
}

void
perf_events_rename (struct perf_events *events, int index, struct cursor *name)
{
  char text[256];
  take_text (name, name->left, text, sizeof text);
  if (index < 0 || (size_t) index >= events->count || text[0] == '\0')
    return;

  /* The writers may be holding on to the name of a sampled event.  */
  struct perf_event *event = events->list[index];
  if (event->sampled)
    return;
  free (event->name);
  event->counter.name = event->name = xstrdup (text);
}

const struct perf_event *
perf_events_best (const struct perf_events *events, bool sampled)
{
  const struct perf_event *best = NULL;
  for (size_t i = 0; i < events->count; i++)
    {
      const struct perf_event *event = events->list[i];
      const struct perf_layout *layout = &event->layout;
      bool dummy
	  = layout->type == TYPE_SOFTWARE && layout->config == SOFTWARE_DUMMY;
      if ((sampled ? event->sampled : !dummy)
	  && (best == NULL
	      || perf_layout_rank (layout) > perf_layout_rank (&best->layout)))
	best = event;
    }
  return best;
}

void
perf_events_free (struct perf_events *events)
{
  for (size_t i = 0; i < events->count; i++)
    {
      free (events->list[i]->name);
      free (events->list[i]);
    }
  free (events->list);
  intern_clear (&events->ids);
  intern_clear (&events->counts);
}
