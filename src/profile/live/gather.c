/* Moving records from the rings to the backlog.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>

#include "libeu.h"
#include "system.h"
#include "../common/clock.h"
#include "gather.h"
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

struct gatherer *
gatherer_new (struct sampler *sampler, bool complete)
{
  struct gatherer *gatherer = xcalloc (1, sizeof *gatherer);
  gatherer->sampler = sampler;
  gatherer->backlog = backlog_new (
      MAX (BACKLOG_SIZE, sampler->n_cpus * BACKLOG_SIZE_PER_CPU));
  gatherer->held_files = held_files_new ();
  gatherer->reach
      = complete ? reach_new (sampler->attr[SAMPLES].sample_stack_user) : NULL;
  gatherer->duplicates = sampler->duplicates ? duplicates_new () : NULL;
  /* The kernel starts with samples far too close, to find their period.  */
  gatherer->haste = MAX_HASTE;

  const struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  gatherer->counter.name = sampler->event_name;
  gatherer->counter.nanoseconds = trigger_is_clock (attr);
  if (gatherer->counter.nanoseconds)
    gatherer->counter.period = SECOND / attr->sample_freq;

  for (int channel = 0; channel < CHANNELS; channel++)
    {
      struct perf_layout *layout = &gatherer->layouts[channel];
      perf_layout_init (layout, &sampler->attr[channel], sizeof *attr, false);
      layout->counter = &gatherer->counter;
      layout->machine = HOST_MACHINE;
    }
  return gatherer;
}

void
gatherer_free (struct gatherer *gatherer)
{
  backlog_free (gatherer->backlog);
  held_files_free (gatherer->held_files);
  if (gatherer->reach != NULL)
    reach_free (gatherer->reach);
  free (gatherer->duplicates);
  order_free (&gatherer->order);
  free (gatherer);
}

/* Put the records up to time LIMIT in order.  They stay in their rings.  */
static void
collect (struct gatherer *gatherer, uint64_t limit)
{
  for (size_t i = 0; i < gatherer->sampler->n_rings; i++)
    {
      struct ring *ring = &gatherer->sampler->rings[i];
      const struct perf_event_header *record;
      ring_look (ring);
      while ((record = ring_peek (ring)) != NULL)
	{
	  uint64_t time = perf_record_time (&gatherer->layouts[i % CHANNELS],
					    record, record->size);
	  if (time > limit)
	    break;
	  struct order_entry entry = {
	    .time = time, .record = record, .size = record->size, .tag = i
	  };
	  order_push (&gatherer->order, entry);
	  ring->position += record->size;
	  ring->unhandled++;
	}
    }
}

static bool
is_duplicate (struct gatherer *gatherer, const struct order_entry *record,
	      const struct event *event)
{
  /* A thread that calls exec takes over the ID of the main one.  */
  if (event->type == EVENT_FORK
      || (event->type == EVENT_COMM && event->comm.exec))
    duplicates_forget (gatherer->duplicates, event->tid,
		       gatherer->sampler->n_rings);
  pid_t writer = event->type == EVENT_FORK ? event->parent.tid : event->tid;
  if (writer <= 0)
    return false;
  uint64_t id = perf_record_id (&gatherer->layouts[record->tag % CHANNELS],
				record->record, record->size);
  return duplicates_repeat (gatherer->duplicates, writer, record->tag, id);
}

static bool
is_stale (const struct gatherer *gatherer, const struct order_entry *record)
{
  const struct sampler *sampler = gatherer->sampler;
  uint64_t later = sampler->rings[record->tag].unhandled;
  return later * 1000 > STALE_AFTER * sampler->attr[SAMPLES].sample_freq;
}

static void
reach_further (struct gatherer *gatherer, struct entry *entry, bool stale)
{
  const Dwfl_Perf_Sample *user = &entry->event.sample.user;
  if (gatherer->reach == NULL)
    return;
  size_t size = reach_wanted (gatherer->reach, user);
  if (size == 0)
    return;
  gatherer->haste = MIN (gatherer->haste + HASTE, MAX_HASTE);
  /* Get a hint before many more reads are made without.  */
  gatherer->urgent |= size == MAX_REACH;
  if (stale || size > gatherer->reach_budget
      || size > backlog_spare (gatherer->backlog))
    return;

  entry->event.sample.later_stack = reach_read (gatherer->reach, user, &size);
  entry->event.sample.later_size = size;
  entry->event.sample.later_time = clock_ns (CLOCK_MONOTONIC);
  gatherer->reach_budget -= size;
}

/* The map of a process that ran before we did is only in /proc, and only as
   long as it lives.  */
static void
notice_process (struct gatherer *gatherer, pid_t pid)
{
  pid_t *slot = &gatherer->noticed[(unsigned int) pid % NOTICED_SLOTS];
  gatherer->urgent
      |= *slot != pid && !gatherer->sampler->attr[SAMPLES].inherit;
  *slot = pid;
}

static void
hold_file (struct gatherer *gatherer, struct entry *entry)
{
  const Dwfl_Mapping *mapping = &entry->event.mmap;
  if ((mapping->flags & DWFL_MAPPING_EXEC) == 0 || mapping->inode == 0)
    return;
  entry->event.mmap.time = clock_ns (CLOCK_REALTIME);
  entry->held
      = held_file_take (gatherer->held_files, entry->event.tid, mapping);
  /* Holding a file does not keep its neighbours, such as its debug file.  */
  gatherer->urgent = true;
}

struct event
gather_losses (const struct gatherer *gatherer)
{
  return (struct event){ .type = EVENT_LOST,
			 .pid = -1,
			 .tid = -1,
			 .cpu = -1,
			 .time = gatherer->order.latest,
			 .lost = gatherer->unreported,
			 .only_samples = !gatherer->changes_lost };
}

static void
report_losses (struct gatherer *gatherer)
{
  struct entry entry = { .event = gather_losses (gatherer) };
  if (gatherer->unreported > 0 && backlog_add (gatherer->backlog, &entry))
    {
      gatherer->unreported = 0;
      gatherer->changes_lost = false;
    }
}

/* Returns whether RECORD is a sample.  */
static bool
pass_on (struct gatherer *gatherer, const struct order_entry *record)
{
  struct entry entry = { .held = NULL };
  const struct event *event = &entry.event;
  if (!perf_record_decode (&gatherer->layouts[record->tag % CHANNELS],
			   record->record, record->size, &gatherer->scratch,
			   &entry.event)
      || event->type == EVENT_OTHER)
    return false;
  if (event->type == EVENT_LOST)
    {
      gatherer->kernel_lost += event->lost;
      gatherer->unreported += event->lost;
      gatherer->changes_lost |= record->tag % CHANNELS == CHANGES;
      return false;
    }
  if (gatherer->duplicates != NULL && is_duplicate (gatherer, record, event))
    return false;

  if (event->type == EVENT_SAMPLE)
    {
      gatherer->haste -= gatherer->haste > 0;
      reach_further (gatherer, &entry, is_stale (gatherer, record));
      notice_process (gatherer, event->pid);
    }
  else if (event->type == EVENT_MMAP)
    hold_file (gatherer, &entry);

  if (!backlog_add (gatherer->backlog, &entry))
    {
      gatherer->unreported++;
      gatherer->changes_lost |= event->type != EVENT_SAMPLE;
      if (entry.held != NULL)
	held_file_drop (gatherer->held_files, entry.held);
    }
  return event->type == EVENT_SAMPLE;
}

size_t
gather (struct gatherer *gatherer)
{
  /* A record that another one depends on, as a sample does on a mapping, was
     in its ring before that other was made.  So a second look finds all that
     the first one's records depend on, and none has to be held back.  */
  collect (gatherer, UINT64_MAX);
  collect (gatherer, gatherer->order.latest);

  gatherer->reach_budget = REACH_BUDGET;
  gatherer->urgent = false;
  size_t samples = 0;
  struct order_entry record;
  while (order_pop (&gatherer->order, UINT64_MAX, &record))
    {
      gatherer->sampler->rings[record.tag].unhandled--;
      samples += pass_on (gatherer, &record);
    }
  for (size_t i = 0; i < gatherer->sampler->n_rings; i++)
    ring_release (&gatherer->sampler->rings[i]);

  report_losses (gatherer);
  backlog_offer (gatherer->backlog, gatherer->urgent);
  return samples;
}

void
gather_last (struct gatherer *gatherer)
{
  /* A ring tells of a loss only along with the next record.  */
  uint64_t lost = sampler_stop (gatherer->sampler);
  gather (gatherer);
  if (lost > gatherer->kernel_lost)
    gatherer->unreported += lost - gatherer->kernel_lost;
  backlog_close (gatherer->backlog);
}
