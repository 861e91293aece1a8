/* A profile in the making, whether from stacks or from a saved one.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <system.h>
#include "../common/array.h"
#include "../common/clock.h"
#include "../common/text.h"
#include "draft.h"

/* At this many samples, those of one entry that are close in time are merged
   until a quarter of them is gone.  */
#define MAX_SAMPLES ((size_t) 1 << 21)

/* Most stacks differ from another only in the address that was sampled, so
   they share their callers.  */
struct stack_key
{
  uint32_t chain, leaf, inferred, incomplete;
};

struct entry_key
{
  struct stack_key stack;
  uint32_t thread, state;
};

struct draft *
draft_new (void)
{
  struct draft *draft = xmalloc (sizeof *draft);
  *draft = (struct draft){
    .profile
    = { .title = "", .advice = "", .event = { .name = "", .unit = "count" } },
    /* Where the entry's last sample is, if it has one.  */
    .entries.value_size = sizeof (uint32_t),
  };
  return draft;
}

const char *
draft_text (struct draft *draft, const char *raw)
{
  char text[TEXT_SIZE];
  size_t length = printable (text, raw);
  return intern_key (&draft->texts,
		     intern (&draft->texts, text, length, NULL));
}

void
draft_advise (struct draft *draft, const char *line)
{
  char *longer
      = xasprintf ("%s%s\n", draft->profile.advice, draft_text (draft, line));
  free (draft->advice);
  draft->profile.advice = draft->advice = longer;
}

uint32_t
draft_function (struct draft *draft, const struct profile_function *function)
{
  struct profile *profile = &draft->profile;
  const uintptr_t key[]
      = { (uintptr_t) function->name, (uintptr_t) function->plain_name,
	  (uintptr_t) function->file, function->kind };
  bool added;
  uint32_t index = intern (&draft->functions, key, sizeof key, &added);
  if (added)
    APPENDED (profile->functions, profile->n_functions) = *function;
  return index;
}

uint32_t
draft_thread (struct draft *draft, uint32_t process, pid_t tid,
	      const char *name)
{
  struct profile *profile = &draft->profile;
  const uintptr_t key[] = { process, tid, (uintptr_t) name };
  bool added;
  uint32_t index = intern (&draft->threads, key, sizeof key, &added);
  if (added)
    APPENDED (profile->threads, profile->n_threads)
	= (struct profile_thread){ process, tid, name };
  return index;
}

static void
make_keys (struct draft *draft, const struct draft_stack *stacks, size_t count,
	   struct entry_key *keys)
{
  struct intern_request chains[DRAFT_BATCH];
  for (size_t i = 0; i < count; i++)
    chains[i] = (struct intern_request){
      .key = stacks[i].depth > 1 ? stacks[i].frames + 1 : NULL,
      .size = (stacks[i].depth - 1) * sizeof *stacks[i].frames,
      .id = NO_INDEX,
    };
  intern_all (&draft->chains, chains, count);

  for (size_t i = 0; i < count; i++)
    {
      const struct draft_stack *stack = &stacks[i];
      uint32_t leaf = stack->depth > 0 ? stack->frames[0] : NO_INDEX;
      keys[i] = (struct entry_key){ { chains[i].id, leaf, stack->inferred,
				      stack->incomplete },
				    stack->thread,
				    stack->state };
    }
}

void
draft_entries (struct draft *draft, struct draft_stack *stacks, size_t count)
{
  struct profile *profile = &draft->profile;
  struct entry_key keys[DRAFT_BATCH];
  struct intern_request requests[DRAFT_BATCH];
  make_keys (draft, stacks, count, keys);
  for (size_t i = 0; i < count; i++)
    requests[i]
	= (struct intern_request){ .key = &keys[i], .size = sizeof *keys };
  intern_all (&draft->entries, requests, count);

  for (size_t i = 0; i < count; i++)
    {
      stacks[i].entry = requests[i].id;
      stacks[i].added = requests[i].added;
      if (requests[i].id < profile->n_entries)
	__builtin_prefetch (&profile->entries[requests[i].id].sum);
      requests[i] = (struct intern_request){
	.key = stacks[i].added ? &keys[i].stack : NULL,
	.size = sizeof keys->stack,
      };
    }
  intern_all (&draft->stacks, requests, count);

  for (size_t i = 0; i < count; i++)
    {
      const struct stack_key *key = &keys[i].stack;
      if (requests[i].added)
	APPENDED (profile->stacks, profile->n_stacks) = (struct profile_stack){
	  .callers = key->chain != NO_INDEX
			 ? intern_key (&draft->chains, key->chain)
			 : NULL,
	  .leaf = key->leaf,
	  .depth = stacks[i].depth,
	  .inferred = key->inferred,
	  .incomplete = key->incomplete,
	};
      if (stacks[i].added)
	APPENDED (profile->entries, profile->n_entries)
	    = (struct profile_entry){
		.thread = stacks[i].thread,
		.stack = requests[i].id,
		.state = stacks[i].state,
	      };
    }
}

/* Merge SAMPLE into the last one of its entry, if that is among the first
   COUNT and of the same step.  Otherwise it is to become number COUNT.  */
static bool
merge_sample (struct draft *draft, const struct profile_sample *sample,
	      size_t count)
{
  struct profile *profile = &draft->profile;
  uint32_t *last = intern_value (&draft->entries, sample->entry);
  if (*last < count)
    {
      struct profile_sample *old = &profile->samples[*last];
      if (old->entry == sample->entry
	  && (old->time / profile->resolution
	      == sample->time / profile->resolution)
	  && old->samples <= UINT32_MAX - sample->samples)
	{
	  old->samples += sample->samples;
	  old->events += sample->events;
	  return true;
	}
    }
  *last = count;
  return false;
}

static void
coarsen (struct draft *draft)
{
  struct profile *profile = &draft->profile;
  profile->resolution = MAX (2 * profile->resolution, (uint64_t) MILLISECOND);
  size_t count = 0;
  for (size_t i = 0; i < profile->n_samples; i++)
    if (!merge_sample (draft, &profile->samples[i], count))
      profile->samples[count++] = profile->samples[i];
  profile->n_samples = count;
}

void
draft_sample (struct draft *draft, struct profile_sample sample)
{
  struct profile *profile = &draft->profile;
  struct profile_sum *sum = &profile->entries[sample.entry].sum;
  sum->samples += sample.samples;
  sum->events += sample.events;
  if (profile->resolution == 0
      || merge_sample (draft, &sample, profile->n_samples))
    return;
  APPENDED (profile->samples, profile->n_samples) = sample;

  /* Each entry keeps a sample, however coarse the times are.  */
  size_t limit = MAX (MAX_SAMPLES, 2 * profile->n_entries);
  if (profile->n_samples >= limit)
    while (profile->n_samples > limit / 4 * 3
	   && profile->resolution <= UINT64_MAX / 2)
      coarsen (draft);
}

void
profile_add_up (struct profile *profile)
{
  profile->total = (struct profile_sum){ 0 };
  profile->incomplete = profile->inferred = 0;
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const struct profile_entry *entry = &profile->entries[i];
      const struct profile_stack *stack = &profile->stacks[entry->stack];
      profile->total.samples += entry->sum.samples;
      profile->total.events += entry->sum.events;
      profile->incomplete += stack->incomplete ? entry->sum.samples : 0;
      profile->inferred += stack->inferred != 0 ? entry->sum.samples : 0;
    }
}

static int
by_time (const void *left, const void *right)
{
  const struct profile_sample *a = left, *b = right;
  if (a->time != b->time)
    return a->time < b->time ? -1 : 1;
  return (a->entry > b->entry) - (a->entry < b->entry);
}

static void
sort_samples (struct profile *profile)
{
  struct profile_sample *samples = profile->samples;
  for (size_t i = 1; i < profile->n_samples; i++)
    if (by_time (&samples[i - 1], &samples[i]) > 0)
      {
	qsort (samples, profile->n_samples, sizeof *samples, by_time);
	return;
      }
}

static void
drop_indexes (struct draft *draft)
{
  intern_clear (&draft->functions);
  intern_clear (&draft->threads);
  intern_clear (&draft->stacks);
  intern_clear (&draft->entries);
}

struct profile *
draft_finish (struct draft *draft, struct span whole)
{
  struct profile *profile = &draft->profile;
  drop_indexes (draft);
  profile->duration = span_length (whole);
  for (size_t i = 0; i < profile->n_samples; i++)
    {
      uint64_t *time = &profile->samples[i].time;
      *time = span_clamp (whole, *time) - whole.start;
    }
  for (size_t i = 0; i < profile->n_processes; i++)
    {
      struct profile_process *process = &profile->processes[i];
      process->start = span_clamp (whole, process->start) - whole.start;
      process->end = span_clamp (whole, process->end) - whole.start;
    }
  sort_samples (profile);
  profile_add_up (profile);
  return profile;
}

void
profile_free (struct profile *profile)
{
  if (profile == NULL)
    return;
  struct draft *draft = (struct draft *) profile;
  drop_indexes (draft);
  intern_clear (&draft->texts);
  intern_clear (&draft->chains);
  free (draft->advice);
  free (profile->functions);
  free (profile->frames);
  free (profile->locations);
  free (profile->mappings);
  free (profile->stacks);
  free (profile->processes);
  free (profile->threads);
  free (profile->entries);
  free (profile->samples);
  free (draft);
}
