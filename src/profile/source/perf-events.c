/* The events of a perf recording, and which one a record belongs to.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <inttypes.h>
#include <stdlib.h>
#include <libeu.h>
#include <system.h>
#include "../common/event-name.h"
#include "perf-events.h"

#define MAX_EVENTS 16384
#define MAX_IDS (512 * 1024)

#define SOFTWARE_DUMMY 9

/* On a CPU with several kinds of core, a generic event has that of its own in
   the top half of its number.  Any other has a type for each kind.  */
static bool
is_generic (const struct perf_layout *layout)
{
  return layout->type == TYPE_HARDWARE || layout->type == TYPE_CACHE;
}

static uint32_t
pmu_of (const struct perf_layout *layout)
{
  return is_generic (layout) ? layout->config >> 32 : layout->type;
}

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
  uint64_t config
      = is_generic (layout) ? (uint32_t) layout->config : layout->config;
  if (layout->type <= TYPE_SOFTWARE && config < 6)
    return xstrdup (names[layout->type][config]);
  return xasprintf ("%" PRIu32 "/%#" PRIx64 "/", layout->type, config);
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
  perf_layout_describe (layout, counter);
  layout->counter = counter;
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
  event->counter.switches |= startswith (text, "sched:sched_switch");
}

/* Return whether an event before number INDEX counts for LEADER on the PMU
   of that one.  */
static bool
has_pmu (const struct perf_events *events, const struct perf_event *leader,
	 size_t index)
{
  uint32_t pmu = pmu_of (&events->list[index]->layout);
  for (size_t i = leader->counter.index; i < index; i++)
    if (events->list[i]->layout.counter == &leader->counter
	&& pmu_of (&events->list[i]->layout) == pmu)
      return true;
  return false;
}

/* Let event number INDEX, which without its PMU is called NAME, count for the
   last one like it, or else lead those to come.  */
static void
join (struct perf_events *events, size_t index, const char *name)
{
  struct perf_event *event = events->list[index];
  char *key = xasprintf ("%" PRIu32 " %s", event->layout.excluded, name);
  events->leaders.value_size = sizeof (struct perf_event *);
  struct perf_event **leader = intern_value (
      &events->leaders, intern (&events->leaders, key, strlen (key), NULL));
  free (key);

  if (*leader == NULL || has_pmu (events, *leader, index))
    {
      *leader = event;
      return;
    }
  event->layout.counter = &(*leader)->counter;
  if (!(*leader)->sampled)
    {
      free ((*leader)->name);
      (*leader)->counter.name = (*leader)->name = xstrdup (name);
    }
}

static bool
names_cycles (const char *name)
{
  if (startswith (name, "cpu-") || startswith (name, "ref-"))
    name += strlen ("cpu-");
  return (startswith (name, "cycles")
	  && strchr (":,", name[strlen ("cycles")]) != NULL);
}

void
perf_events_join (struct perf_events *events)
{
  for (; events->joined < events->count; events->joined++)
    {
      struct perf_event *event = events->list[events->joined];
      uint32_t type = event->layout.type;
      if (type == TYPE_SOFTWARE || type == TYPE_TRACEPOINT
	  || type == TYPE_BREAKPOINT)
	continue;
      char *name = event_name_without_pmu (event->name);
      /* A PMU's own code for cycles is known only by its name.  */
      event->counter.timelike |= names_cycles (name);
      join (events, events->joined, name);
      free (name);
    }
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

enum switches
perf_events_switches (const struct perf_events *events)
{
  enum switches best = SWITCHES_UNKNOWN;
  for (size_t i = 0; i < events->count; i++)
    {
      const struct perf_event *event = events->list[i];
      if (event->layout.switches && event->layout.sample_id_all)
	return SWITCHES_RECORDED;
      if (event->counter.switches && !event->counter.user_only
	  && !event->layout.frequency && event->layout.period == 1)
	best = SWITCHES_SAMPLED;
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
  intern_clear (&events->leaders);
}
