/* Moving records from the rings to the backlog.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>

#include "libeu.h"
#include "system.h"
#include "../common/clock.h"
#include "drain.h"
#include "host.h"
#include "trigger.h"

enum
{
  BACKLOG_SIZE = 16 << 20,
  BACKLOG_SIZE_PER_CPU = 1 << 20,
  /* The most bytes read from processes before the rings are seen to again.  */
  REACH_BUDGET = 8 << 20,
  /* Deep stacks come in runs, so each makes us hurry for so many samples.  */
  HASTE = 8,
  MAX_HASTE = 64,
  /* Once its CPU has worked for so many more milliseconds, a stack that still
     passes the check has too often been left and built up anew.  */
  STALE_AFTER = 10,
};

struct drain *
drain_new (struct sampler *sampler, bool complete)
{
  struct drain *drain = xcalloc (1, sizeof *drain);
  drain->sampler = sampler;
  drain->backlog = backlog_new (
      MAX (BACKLOG_SIZE, sampler->n_cpus * BACKLOG_SIZE_PER_CPU));
  drain->held_files = held_files_new ();
  drain->reach
      = complete ? reach_new (sampler->attr[SAMPLES].sample_stack_user) : NULL;
  drain->duplicates = sampler->duplicates ? duplicates_new () : NULL;
  /* The kernel starts with samples far too close, to find their period.  */
  drain->haste = MAX_HASTE;

  const struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  drain->counter.name = sampler->event_name;
  drain->counter.nanoseconds = trigger_is_clock (attr);
  if (drain->counter.nanoseconds)
    drain->counter.period = SECOND / attr->sample_freq;

  for (int channel = 0; channel < CHANNELS; channel++)
    {
      struct perf_layout *layout = &drain->layouts[channel];
      perf_layout_init (layout, &sampler->attr[channel], sizeof *attr, false);
      layout->counter = &drain->counter;
      layout->machine = HOST_MACHINE;
    }
  return drain;
}

void
drain_free (struct drain *drain)
{
  backlog_free (drain->backlog);
  held_files_free (drain->held_files);
  if (drain->reach != NULL)
    reach_free (drain->reach);
  free (drain->duplicates);
  order_free (&drain->order);
  free (drain);
}

/* Put the records up to time LIMIT in order.  They stay in their rings.  */
static void
collect (struct drain *drain, uint64_t limit)
{
  for (size_t i = 0; i < drain->sampler->n_rings; i++)
    {
      struct ring *ring = &drain->sampler->rings[i];
      const struct perf_event_header *record;
      ring_look (ring);
      while ((record = ring_peek (ring)) != NULL)
	{
	  uint64_t time = perf_record_time (&drain->layouts[i % CHANNELS],
					    record, record->size);
	  if (time > limit)
	    break;
	  struct order_entry entry = {
	    .time = time, .record = record, .size = record->size, .tag = i
	  };
	  order_push (&drain->order, entry);
	  ring->position += record->size;
	  ring->unhandled++;
	}
    }
}

static bool
is_duplicate (struct drain *drain, const struct order_entry *record,
	      const struct event *event)
{
  /* A thread that calls exec takes over the ID of the main one.  */
  if (event->type == EVENT_FORK
      || (event->type == EVENT_COMM && event->comm.exec))
    duplicates_forget (drain->duplicates, event->tid, drain->sampler->n_rings);
  pid_t writer = event->type == EVENT_FORK ? event->parent.tid : event->tid;
  if (writer <= 0)
    return false;
  uint64_t id = perf_record_id (&drain->layouts[record->tag % CHANNELS],
				record->record, record->size);
  return duplicates_repeat (drain->duplicates, writer, record->tag, id);
}

static bool
is_stale (const struct drain *drain, const struct order_entry *record)
{
  const struct sampler *sampler = drain->sampler;
  uint64_t later = sampler->rings[record->tag].unhandled;
  return later * 1000 > STALE_AFTER * sampler->attr[SAMPLES].sample_freq;
}

static void
reach_further (struct drain *drain, struct entry *entry, bool stale)
{
  const Dwfl_Perf_Sample *user = &entry->event.sample.user;
  if (drain->reach == NULL)
    return;
  size_t size = reach_wanted (drain->reach, user);
  if (size == 0)
    return;
  drain->haste = MIN (drain->haste + HASTE, MAX_HASTE);
  /* Get a hint before many more reads are made without.  */
  drain->urgent |= size == MAX_REACH;
  if (stale || size > drain->reach_budget
      || size > backlog_spare (drain->backlog))
    return;

  entry->event.sample.later_stack = reach_read (drain->reach, user, &size);
  entry->event.sample.later_size = size;
  entry->event.sample.later_time = clock_ns (CLOCK_MONOTONIC);
  drain->reach_budget -= size;
}

/* The map of a process that ran before we did is only in /proc, and only as
   long as it lives.  */
static void
notice_process (struct drain *drain, pid_t pid)
{
  pid_t *slot = &drain->noticed[(unsigned int) pid % NOTICED_SLOTS];
  drain->urgent |= *slot != pid && !drain->sampler->attr[SAMPLES].inherit;
  *slot = pid;
}

static void
hold_file (struct drain *drain, struct entry *entry)
{
  const Dwfl_Mapping *mapping = &entry->event.mmap;
  if ((mapping->flags & DWFL_MAPPING_EXEC) == 0 || mapping->inode == 0)
    return;
  entry->event.mmap.time = clock_ns (CLOCK_REALTIME);
  entry->held = held_file_take (drain->held_files, entry->event.tid, mapping);
  /* Holding a file does not keep its neighbours, such as its debug file.  */
  drain->urgent = true;
}

struct event
drain_losses (const struct drain *drain)
{
  return (struct event){ .type = EVENT_LOST,
			 .pid = -1,
			 .tid = -1,
			 .cpu = -1,
			 .time = drain->order.latest,
			 .lost = drain->unreported,
			 .only_samples = !drain->changes_lost };
}

static void
report_losses (struct drain *drain)
{
  struct entry entry = { .event = drain_losses (drain) };
  if (drain->unreported > 0 && backlog_add (drain->backlog, &entry))
    {
      drain->unreported = 0;
      drain->changes_lost = false;
    }
}

/* Returns whether RECORD is a sample.  */
static bool
pass_on (struct drain *drain, const struct order_entry *record)
{
  struct entry entry = { .held = NULL };
  const struct event *event = &entry.event;
  if (!perf_record_decode (&drain->layouts[record->tag % CHANNELS],
			   record->record, record->size, &drain->scratch,
			   &entry.event)
      || event->type == EVENT_OTHER)
    return false;
  if (event->type == EVENT_LOST)
    {
      drain->kernel_lost += event->lost;
      drain->unreported += event->lost;
      drain->changes_lost |= record->tag % CHANNELS == CHANGES;
      return false;
    }
  if (drain->duplicates != NULL && is_duplicate (drain, record, event))
    return false;

  if (event->type == EVENT_SAMPLE)
    {
      drain->haste -= drain->haste > 0;
      reach_further (drain, &entry, is_stale (drain, record));
      notice_process (drain, event->pid);
    }
  else if (event->type == EVENT_MMAP)
    hold_file (drain, &entry);

  if (!backlog_add (drain->backlog, &entry))
    {
      drain->unreported++;
      drain->changes_lost |= event->type != EVENT_SAMPLE;
      if (entry.held != NULL)
	held_file_drop (drain->held_files, entry.held);
    }
  return event->type == EVENT_SAMPLE;
}

size_t
drain_rings (struct drain *drain)
{
  /* A record that another one depends on, as a sample does on a mapping, was
     in its ring before that other was made.  So a second look finds all that
     the first one's records depend on, and none has to be held back.  */
  collect (drain, UINT64_MAX);
  collect (drain, drain->order.latest);

  drain->reach_budget = REACH_BUDGET;
  drain->urgent = false;
  size_t samples = 0;
  struct order_entry record;
  while (order_pop (&drain->order, UINT64_MAX, &record))
    {
      drain->sampler->rings[record.tag].unhandled--;
      samples += pass_on (drain, &record);
    }
  for (size_t i = 0; i < drain->sampler->n_rings; i++)
    ring_release (&drain->sampler->rings[i]);

  report_losses (drain);
  backlog_offer (drain->backlog, drain->urgent);
  return samples;
}

void
drain_last (struct drain *drain)
{
  /* A ring tells of a loss only along with the next record.  */
  uint64_t lost = sampler_stop (drain->sampler);
  drain_rings (drain);
  if (lost > drain->kernel_lost)
    drain->unreported += lost - drain->kernel_lost;
  backlog_close (drain->backlog);
}
