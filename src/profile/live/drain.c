/* Moving records from the rings to the backlog.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>

#include "libeu.h"
#include "system.h"
#include "../common/clock.h"
#include "../jit/jit.h"
#include "../common/host.h"
#include "../complete/preemption.h"
#include "drain.h"

/* How long samples wait, where their code may have to be read from memory.  */
#define PROMPT_INTERVAL (25 * MILLISECOND)

enum
{
  BACKLOG_SIZE = 32 << 20,
  BACKLOG_SIZE_PER_CPU = 1 << 20,
  /* Deep stacks come in runs, so each makes us hurry for so many samples.  */
  HASTE = 8,
  MAX_HASTE = 64,
  /* Once its CPU has worked for so many more milliseconds, a stack that still
     passes the check has too often been left and built up anew.  */
  STALE_AFTER = 10,
};

/* With --wall: how often to look for sleepers while there are any, and to tell
   the time.  */
#define SLEEPER_INTERVAL MILLISECOND
#define TICK_INTERVAL (10 * MILLISECOND)

/* The events that write to a ring.  */
enum sender
{
  USUAL,
  SWITCH_SAMPLES,
  FIRST_FAST,
  SENDERS = FIRST_FAST + MAX_FAST_EVENTS
};

struct drain *
drain_new (struct sampler *sampler, struct completer *completer)
{
  struct drain *drain = xcalloc (1, sizeof *drain);
  drain->sampler = sampler;
  drain->backlog = backlog_new (
      MAX (BACKLOG_SIZE, sampler->n_cpus * BACKLOG_SIZE_PER_CPU));
  drain->held_files = held_files_new (sampler->spare_fds / 2);
  drain->completer = completer;
  pthread_mutex_init (&drain->lock, NULL);
  pthread_cond_init (&drain->hurried, NULL);
  drain->duplicates = sampler->duplicates ? duplicates_new () : NULL;
  /* The kernel starts with samples far too close, to find their period.  */
  drain->haste = MAX_HASTE;

  drain->counter.name = sampler->event_name;

  for (int channel = 0; channel < CHANNELS; channel++)
    {
      struct perf_layout *layout = &drain->layouts[channel];
      perf_layout_init (layout, &sampler->attr[channel],
			sizeof sampler->attr[channel], false);
      layout->counter = &drain->counter;
      layout->machine = HOST_MACHINE;
    }
  perf_layout_describe (&drain->layouts[SAMPLES], &drain->counter);

  if (sampler->options->wall)
    {
      drain->switch_counter = (struct counter){ .name = "context-switches",
						.index = 1,
						.switches = true };
      drain->sleepers = sleepers_new (&drain->switch_counter);
      valves_init (&drain->valves, sampler);
    }
  return drain;
}

void
drain_free (struct drain *drain)
{
  backlog_free (drain->backlog);
  held_files_free (drain->held_files);
  pthread_cond_destroy (&drain->hurried);
  pthread_mutex_destroy (&drain->lock);
  free (drain->duplicates);
  if (drain->sleepers != NULL)
    sleepers_free (drain->sleepers);
  order_free (&drain->order);
  free (drain);
}

/* Put the records up to time LIMIT in order.  They stay in their rings.  */
static void
collect (struct drain *drain, uint64_t limit)
{
  struct completer *completer = drain->completer;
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
	  ring->position += record->size;
	  if (i % CHANNELS == CHANGES && ring->position == ring->full_at)
	    ring->before_gap = record;
	  if (completer != NULL && completer->screen != NULL
	      && !completer->screen (completer, ring->cpu, record,
				     &entry.owner))
	    continue;
	  order_push (&drain->order, entry);
	  ring->unhandled++;
	}
    }
}

/* Each sender counts as if it had rings of its own.  */
static bool
is_duplicate (struct drain *drain, const struct event *event, size_t ring,
	      uint64_t id, enum sender sender)
{
  size_t n_rings = drain->sampler->n_rings;
  /* A thread that calls exec takes over the ID of the main one.  */
  if (event->type == EVENT_FORK
      || (event->type == EVENT_COMM && event->comm.exec))
    duplicates_forget (drain->duplicates, event->tid, SENDERS * n_rings);
  pid_t writer = event->type == EVENT_FORK ? event->parent.tid : event->tid;
  return (writer > 0
	  && duplicates_repeat (drain->duplicates, writer,
				ring + sender * n_rings, id));
}

static enum sender
sender_of (const struct sampler *sampler, uint64_t id)
{
  if (event_set_has (&sampler->switch_samples, id))
    return SWITCH_SAMPLES;
  for (size_t i = 0; i < sampler->oversampler.n_fast; i++)
    if (event_set_has (&sampler->oversampler.fast[i].set, id))
      return FIRST_FAST + i;
  return USUAL;
}

static bool
is_wanted (struct drain *drain, const struct order_entry *record,
	   struct event *event)
{
  struct oversampler *over = &drain->sampler->oversampler;
  uint64_t id = perf_record_id (&drain->layouts[record->tag % CHANNELS],
				record->record, record->size);
  enum sender sender = sender_of (drain->sampler, id);
  if (drain->duplicates != NULL
      && is_duplicate (drain, event, record->tag, id, sender))
    return false;
  if (sender != SWITCH_SAMPLES)
    return oversampler_keeps (
	over, event,
	sender == USUAL ? NULL : &over->fast[sender - FIRST_FAST]);
  event->sample.counter = &drain->switch_counter;
  return true;
}

static void
capture_stack (struct drain *drain, const struct order_entry *record,
	       struct event *event)
{
  const struct sampler *sampler = drain->sampler;
  size_t behind = sampler->rings[record->tag].unhandled;
  uint64_t rate = sampler->rate * oversampler_load (&sampler->oversampler);
  struct capture capture = {
    .attachment = record->owner,
    .room = backlog_spare (drain->backlog),
    .behind = behind,
    .stale = (uint64_t) behind * 1000 > STALE_AFTER * rate,
    .preemption = drain->preemption,
  };
  drain->completer->capture (drain->completer, event, &capture);
  drain->urgent |= capture.urgent;

  /* Waking for each sample of the fast events would cost too much, so deep
     stacks and those events exclude each other.  */
  if (!capture.hurry || (sampler->oversampler.on != NULL && !capture.certain))
    return;
  drain->deep = true;
  if (drain->haste == 0)
    pthread_cond_broadcast (&drain->hurried);
  drain->haste = MIN (drain->haste + HASTE, MAX_HASTE);
  if (capture.certain)
    drain->certain_haste = MIN (drain->certain_haste + HASTE, MAX_HASTE);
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
  if ((drain->unreported > 0 || drain->changes_lost)
      && backlog_add (drain->backlog, &entry))
    {
      drain->urgent |= drain->changes_lost;
      drain->unreported = 0;
      drain->changes_lost = false;
    }
}

/* The kernel has dropped COUNT records, which are samples unless CHANGES.  */
static void
note_loss (struct drain *drain, uint64_t count, bool changes)
{
  unsigned int load
      = changes ? 1 : oversampler_load (&drain->sampler->oversampler);
  if (load > 1)
    oversampler_pause (&drain->sampler->oversampler);
  drain->kernel_lost += count;
  drain->unreported += (count + load - 1) / load;
}

static void
add_entry (struct drain *drain, struct entry *entry)
{
  const struct event *event = &entry->event;
  if (drain->sleepers != NULL && !valves_pass (&drain->valves, &entry->event))
    return;
  if (backlog_add (drain->backlog, entry))
    return;
  drain->unreported++;
  drain->changes_lost |= !event_is_frequent (event);
  if (entry->held != NULL)
    held_file_drop (drain->held_files, entry->held);
}

/* Returns whether RECORD is a sample.  */
static bool
pass_on (struct drain *drain, const struct order_entry *record)
{
  struct entry entry = { .held = NULL };
  struct event *event = &entry.event;
  if (!perf_record_decode (&drain->layouts[record->tag % CHANNELS],
			   record->record, record->size, &drain->scratch,
			   event)
      || event->type == EVENT_OTHER)
    return false;
  if (event->type == EVENT_LOST)
    {
      bool changes = drain->sampler->attr[record->tag % CHANNELS].mmap;
      note_loss (drain, event->lost, changes);
      drain->changes_lost |= changes;
      if (drain->sleepers != NULL)
	sleepers_doubt (drain->sleepers);
      return false;
    }
  if (!is_wanted (drain, record, event))
    return false;
  event->cpu = drain->sampler->rings[record->tag].cpu;

  if (event->type == EVENT_SAMPLE)
    {
      drain->haste -= drain->haste > 0;
      drain->certain_haste -= drain->certain_haste > 0;
      if (drain->completer != NULL)
	capture_stack (drain, record, event);
      notice_process (drain, event->pid);
    }
  else if (event->type == EVENT_MMAP)
    {
      hold_file (drain, &entry);
      drain->prompt |= (event->mmap.flags & DWFL_MAPPING_EXEC)
		       && jit_memory (event->mmap.name);
    }

  if (drain->sleepers != NULL)
    sleepers_note (drain->sleepers, event);
  add_entry (drain, &entry);
  return event->type == EVENT_SAMPLE;
}

/* To sleep would be to give the CPU back to the thread that we preempted.  */
static void
lock (struct drain *drain, const struct preemption *preemption)
{
  while (pthread_mutex_trylock (&drain->lock) != 0)
    if (preemption == NULL
	|| clock_ns (CLOCK_MONOTONIC) - preemption->woke_at > PREEMPTION_DELAY)
      {
	pthread_mutex_lock (&drain->lock);
	return;
      }
}

/* Empty the rings, and return how many samples they held.  */
static size_t
empty_rings (struct drain *drain)
{
  /* A record that another one depends on, as a sample does on a mapping, was
     in its ring before that other was made.  So a second look finds all that
     the first one's records depend on, and none has to be held back.  */
  collect (drain, UINT64_MAX);
  collect (drain, drain->order.latest);

  size_t samples = 0;
  struct order_entry record;
  while (order_pop (&drain->order, UINT64_MAX, &record))
    {
      struct ring *ring = &drain->sampler->rings[record.tag];
      ring->unhandled--;
      /* No sample may go ahead of the news that its maps are in doubt.  */
      if (drain->changes_lost)
	report_losses (drain);
      samples += pass_on (drain, &record);
      if (record.record == ring->before_gap)
	{
	  drain->changes_lost = true;
	  ring->before_gap = NULL;
	}
    }
  for (size_t i = 0; i < drain->sampler->n_rings; i++)
    ring_release (&drain->sampler->rings[i]);

  if (drain->completer != NULL)
    drain->completer->release (drain->completer);
  return samples;
}

static void
add_tick (struct drain *drain, uint64_t time)
{
  drain->ticked_at = time;
  add_entry (drain, &(struct entry){ .event = { .type = EVENT_TICK,
						.pid = -1,
						.tid = -1,
						.cpu = -1,
						.time = time } });
}

/* See to what --wall needs, now that the rings have been emptied of all up to
   TIME.  Returns how soon to do so again.  */
static int64_t
watch_switches (struct drain *drain, uint64_t time)
{
  if (time - drain->ticked_at >= TICK_INTERVAL)
    add_tick (drain, time);
  if (valves_adjust (&drain->valves))
    sleepers_doubt (drain->sleepers);
  int64_t patience = valves_patience (&drain->valves);
  if (!drain->valves.records.open)
    return patience;

  while (sleepers_read (drain->sleepers))
    {
      empty_rings (drain);
      add_entry (drain, &(struct entry){
			    .event = sleepers_sample (drain->sleepers) });
    }
  return sleepers_expected (drain->sleepers, time) ? SLEEPER_INTERVAL
						   : patience;
}

struct drained
drain_rings (struct drain *drain, struct preemption *preemption)
{
  lock (drain, preemption);
  drain->preemption = preemption;
  drain->urgent = false;
  uint64_t time = clock_ns (CLOCK_MONOTONIC);
  size_t samples = empty_rings (drain);
  bool watching = (drain->sleepers != NULL && preemption == NULL
		   && !drain->sampler->oversampler.stopped);
  int64_t patience = watching ? watch_switches (drain, time) : 0;
  oversampler_adjust (&drain->sampler->oversampler, drain->certain_haste == 0);

  report_losses (drain);
  if (drain->prompt && samples > 0)
    patience = MIN (patience ?: PROMPT_INTERVAL, PROMPT_INTERVAL);
  backlog_offer (drain->backlog,
		 drain->urgent || (drain->prompt && samples > 0));
  struct drained result
      = { samples, drain->haste > 0, drain->deep,
	  oversampler_load (&drain->sampler->oversampler), patience };
  pthread_mutex_unlock (&drain->lock);
  return result;
}

bool
drain_await_hurry (struct drain *drain)
{
  pthread_mutex_lock (&drain->lock);
  while (drain->haste == 0 && !drain->no_waiting)
    pthread_cond_wait (&drain->hurried, &drain->lock);
  bool go_on = !drain->no_waiting;
  pthread_mutex_unlock (&drain->lock);
  return go_on;
}

void
drain_end_waiting (struct drain *drain)
{
  pthread_mutex_lock (&drain->lock);
  drain->no_waiting = true;
  pthread_mutex_unlock (&drain->lock);
  pthread_cond_broadcast (&drain->hurried);
}

void
drain_last (struct drain *drain)
{
  /* Whoever is blocked now may not have been read yet.  */
  if (drain->sleepers != NULL)
    drain_rings (drain, NULL);
  uint64_t end = clock_ns (CLOCK_MONOTONIC);
  /* A ring tells of a loss only along with the next record.  */
  uint64_t lost = sampler_stop (drain->sampler);

  drain_rings (drain, NULL);
  if (drain->sleepers != NULL)
    {
      drain->unwatched = valves_end (&drain->valves, end);
      add_tick (drain, end);
    }
  /* Some kernels also count the ticks that a clock has missed.  */
  bool crowded = false;
  for (size_t i = 0; i < drain->sampler->n_rings; i++)
    crowded |= drain->sampler->rings[i].was_crowded;
  if (crowded && lost > drain->kernel_lost)
    note_loss (drain, lost - drain->kernel_lost, false);
  backlog_close (drain->backlog);
}
