/* Cutting a finished profile down to what the user wants to see.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "draft.h"
#include "select.h"

/* The elements of an array that are still in use get new indexes, in the order
   in which they are asked for.  */
struct renumbering
{
  void *old, *new;
  size_t size, count;
  uint32_t *index; /* For each old one, plus 1.  */
};

static struct renumbering
renumbering (void *array, size_t count, size_t size)
{
  return (struct renumbering){ array, xcalloc (count + 1, size), size, 0,
			       xcalloc (count + 1, sizeof (uint32_t)) };
}

static uint32_t
renumber (struct renumbering *r, uint32_t old)
{
  if (r->index[old] == 0)
    {
      memcpy ((char *) r->new + r->count * r->size,
	      (char *) r->old + old * r->size, r->size);
      r->index[old] = ++r->count;
    }
  return r->index[old] - 1;
}

/* Return the new array, and store its length in *COUNT.  */
static void *
renumbered (struct renumbering *r, size_t *count)
{
  free (r->old);
  free (r->index);
  *count = r->count;
  return r->new;
}

#define RENUMBERING(profile, table)                                           \
 renumbering ((profile)->table, (profile)->n_##table, sizeof *(profile)->table)

static void
drop_idle_processes (struct profile *profile)
{
  bool *used = xcalloc (profile->n_processes + 1, sizeof *used);
  for (size_t i = 0; i < profile->n_threads; i++)
    for (uint32_t p = profile->threads[i].process; p != NO_INDEX && !used[p];
	 p = profile->processes[p].parent)
      used[p] = true;

  struct renumbering processes = RENUMBERING (profile, processes);
  for (size_t i = 0; i < profile->n_processes; i++)
    if (used[i])
      {
	uint32_t *parent = &profile->processes[i].parent;
	if (*parent != NO_INDEX)
	  *parent = renumber (&processes, *parent);
	renumber (&processes, i);
      }
  for (size_t i = 0; i < profile->n_threads; i++)
    profile->threads[i].process
	= renumber (&processes, profile->threads[i].process);
  profile->processes = renumbered (&processes, &profile->n_processes);
  free (used);
}

/* Drop the entries that have no events left, and all that only they had.  */
static void
drop_empty_entries (struct profile *profile)
{
  struct renumbering entries = RENUMBERING (profile, entries);
  struct renumbering threads = RENUMBERING (profile, threads);
  struct renumbering stacks = RENUMBERING (profile, stacks);
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      struct profile_entry *entry = &profile->entries[i];
      if (entry->sum.events == 0)
	continue;
      entry->thread = renumber (&threads, entry->thread);
      entry->stack = renumber (&stacks, entry->stack);
      renumber (&entries, i);
    }

  size_t count = 0;
  for (size_t i = 0; i < profile->n_samples; i++)
    {
      struct profile_sample sample = profile->samples[i];
      if (sample.events == 0 || entries.index[sample.entry] == 0)
	continue;
      sample.entry = renumber (&entries, sample.entry);
      profile->samples[count++] = sample;
    }
  profile->n_samples = count;

  profile->entries = renumbered (&entries, &profile->n_entries);
  profile->threads = renumbered (&threads, &profile->n_threads);
  profile->stacks = renumbered (&stacks, &profile->n_stacks);
  drop_idle_processes (profile);
  profile_add_up (profile);
}

/* Cut SAMPLE down to PART, which may leave it no events.  */
static void
clip_sample (const struct profile *profile, struct profile_sample *sample,
	     struct span part)
{
  if (profile->event.wall)
    {
      uint64_t length = MIN (sample->events, UINT64_MAX - sample->time);
      struct span span = { sample->time, sample->time + length };
      sample->events = span_length (span_clip (span, part));
    }
  else if (!span_has (part, sample->time))
    sample->events = 0;
  sample->time = span_clamp (part, sample->time) - part.start;
}

void
select_time (struct profile *profile, struct span part)
{
  if (profile->resolution > 1)
    error (0, 0,
	   _("the profile is so long that its times are good only to "
	     "%.3f seconds"),
	   (double) profile->resolution / SECOND);
  for (size_t i = 0; i < profile->n_entries; i++)
    profile->entries[i].sum = (struct profile_sum){ 0 };
  for (size_t i = 0; i < profile->n_samples; i++)
    {
      struct profile_sample *sample = &profile->samples[i];
      clip_sample (profile, sample, part);
      struct profile_sum *sum = &profile->entries[sample->entry].sum;
      sum->samples += sample->events != 0 ? sample->samples : 0;
      sum->events += sample->events;
    }

  for (size_t i = 0; i < profile->n_processes; i++)
    {
      struct profile_process *process = &profile->processes[i];
      struct span life = { process->start, process->end };
      struct span left = span_clip (life, part);
      if (span_length (left) != span_length (life))
	process->lifetime = span_length (left);
      process->start = left.start - part.start;
      process->end = left.end - part.start;
    }

  if (profile->date != 0)
    profile->date = (int64_t) (profile->date + part.start);
  profile->duration = span_clamp (part, profile->duration) - part.start;
  drop_empty_entries (profile);
}

void
select_threads (struct profile *profile, const bool *wanted)
{
  for (size_t i = 0; i < profile->n_entries; i++)
    if (!wanted[profile->entries[i].thread])
      profile->entries[i].sum.events = 0;
  drop_empty_entries (profile);
}
