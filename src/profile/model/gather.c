/* The way into a profile for the stacks of a run.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <system.h>
#include "../common/array.h"
#include "../common/memory.h"
#include "../names/names.h"
#include "gather.h"
#include "lives.h"

struct gather
{
  struct writer writer;
  enum profile_detail detail;
  struct names names;
  struct lives lives;
  struct draft *draft; /* Its frames have the numbers that NAMES gives.  */
  /* The samples that wait to go into the draft together, and their frames.  */
  struct draft_stack stacks[DRAFT_BATCH];
  struct profile_sample samples[DRAFT_BATCH];
  size_t waiting;
  struct ids frames;
  /* How many frames the entries have, and for how many there is a reserve.  */
  size_t all_frames, reserved_frames;
};

static void
start_draft (struct gather *gather)
{
  struct draft *draft = gather->draft = draft_new ();
  struct profile *profile = &draft->profile;
  profile->resolution = gather->detail == DETAIL_TIMES;
  gather->all_frames = 0;
  if (gather->detail == DETAIL_FUNCTIONS)
    APPENDED (profile->processes, profile->n_processes)
	= (struct profile_process){ .parent = NO_INDEX,
				    .name = "",
				    .command = "" };
}

static void
take_event (struct writer *writer, const struct event *event)
{
  struct gather *gather = (struct gather *) writer;
  if (event->type == EVENT_LOST)
    gather->draft->profile.lost += event->lost;
  else if (gather->detail > DETAIL_FUNCTIONS)
    lives_event (&gather->lives, gather->draft, event);
}

static void
describe_event (struct draft *draft, const struct sample *sample)
{
  const struct counter *counter = sample->counter;
  bool nanoseconds = counter->nanoseconds && sample->period != 0;
  draft->profile.event = (struct profile_event){
    .name = draft_text (draft, counter->name),
    .unit = nanoseconds ? "nanoseconds" : "count",
    .nanoseconds = nanoseconds,
    .timelike = counter->timelike,
    .period = counter->period,
    .frequency = counter->frequency,
  };
}

static uint32_t
thread_of (struct gather *gather, const struct stack *stack)
{
  struct draft *draft = gather->draft;
  const char *name = draft_text (draft, thread_name (stack));
  if (gather->detail == DETAIL_FUNCTIONS)
    return draft_thread (draft, 0, 0, name);
  return draft_thread (draft, lives_process (&gather->lives, draft, stack),
		       stack->event->tid, name);
}

/* The formats that have times make a tree of all stacks.  That takes at most
   this much for each frame, and as much as a few frames for each entry.  */
#define TREE_BYTES 40
#define ENTRY_FRAMES 8

static void
reserve_for_entry (struct gather *gather, size_t depth)
{
  gather->all_frames += depth + ENTRY_FRAMES;
  if (gather->all_frames <= gather->reserved_frames)
    return;
  gather->reserved_frames = gather->all_frames + gather->all_frames / 8;
  memory_reserve (gather->reserved_frames * TREE_BYTES);
}

static void
add_waiting (struct gather *gather)
{
  size_t first = 0;
  for (size_t i = 0; i < gather->waiting && gather->frames.count != 0; i++)
    {
      gather->stacks[i].frames = gather->frames.at + first;
      first += gather->stacks[i].depth;
    }
  draft_entries (gather->draft, gather->stacks, gather->waiting);

  for (size_t i = 0; i < gather->waiting; i++)
    {
      gather->samples[i].entry = gather->stacks[i].entry;
      draft_sample (gather->draft, gather->samples[i]);
      if (gather->detail == DETAIL_TIMES && gather->stacks[i].added)
	reserve_for_entry (gather, gather->stacks[i].depth);
    }
  gather->waiting = gather->frames.count = 0;
}

static void
take_stack (struct writer *writer, const struct stack *stack)
{
  struct gather *gather = (struct gather *) writer;
  const struct event *event = stack->event;
  if (gather->draft->profile.n_entries + gather->waiting == 0)
    describe_event (gather->draft, &event->sample);

  size_t first = gather->frames.count;
  size_t inferred = names_frames (&gather->names, stack, &gather->frames);
  gather->stacks[gather->waiting] = (struct draft_stack){
    .thread = thread_of (gather, stack),
    .state = event->sample.state,
    .depth = gather->frames.count - first,
    .inferred = gather->detail > DETAIL_FUNCTIONS ? inferred : 0,
    .incomplete = stack->stop != DWFL_STOP_COMPLETE,
  };
  uint64_t span = gather->names.setup->wall ? event->sample.period : 0;
  gather->samples[gather->waiting] = (struct profile_sample){
    .time = event->time - MIN (event->time, span),
    .events = event->sample.period ?: 1,
    .samples = 1,
  };
  if (++gather->waiting == DRAFT_BATCH)
    add_waiting (gather);
}

/* What is copied from the tables of names to a draft.  */
struct transfer
{
  const struct names *names;
  struct draft *draft;
  const char **texts;  /* Each of NAMES's, once the draft has it.  */
  uint32_t *functions; /* Likewise for indexes, plus 1.  */
};

static const char *
text_of (struct transfer *t, uint32_t text)
{
  if (t->texts[text] == NULL)
    t->texts[text] = draft_text (t->draft, names_text (t->names, text));
  return t->texts[text];
}

static void
add_frame (struct transfer *t, const struct call *call, uint32_t location)
{
  uint32_t *index = &t->functions[call->function];
  if (*index == 0)
    {
      const struct function *function
	  = names_settled (t->names, call->function);
      struct profile_function copy = {
	.name = text_of (t, function->by_start ?: function->name),
	.plain_name = text_of (t, function->name),
	.file = text_of (t, function->file),
	.kind = function->kind,
      };
      *index = draft_function (t->draft, &copy) + 1;
    }

  struct profile *profile = &t->draft->profile;
  APPENDED (profile->frames, profile->n_frames) = (struct profile_frame){
    .function = *index - 1,
    .line = call->line,
    .source = text_of (t, call->source),
    .symbol = text_of (t, call->symbol),
    .location = location,
  };
}

static void
add_locations (struct transfer *t)
{
  const struct names *names = t->names;
  struct profile *profile = &t->draft->profile;
  for (uint32_t i = 0; i < names->segments.count; i++)
    {
      const struct segment *segment = intern_key (&names->segments, i);
      APPENDED (profile->mappings, profile->n_mappings)
	  = (struct profile_mapping){
	      .file = text_of (t, segment->file),
	      .build_id = text_of (t, segment->build_id),
	      .start = *(const uint64_t *) intern_value (&names->segments, i),
	      .offset = segment->offset,
	      .size = segment->size,
	    };
    }

  for (uint32_t i = 0; i < names->locations.count; i++)
    {
      const struct location *location = names_location (names, i);
      APPENDED (profile->locations, profile->n_locations)
	  = (struct profile_location){
	      .address = location->address,
	      .mapping
	      = location->segment != NO_SEGMENT ? location->segment : NO_INDEX,
	      .first_frame = location->first_call,
	      .frame_count = location->call_count,
	    };
      for (size_t j = 0; j < location->call_count; j++)
	add_frame (t, &names_calls (names, location)[j], i);
    }
}

static void
add_code (struct draft *draft, const struct names *names)
{
  struct transfer t = {
    .names = names,
    .draft = draft,
    .texts = xcalloc (names->texts.count, sizeof *t.texts),
    .functions = xcalloc (names->functions.count + 1, sizeof *t.functions),
  };
  if (names->lifetime == KEEP_LOCATIONS)
    add_locations (&t);
  else
    for (uint32_t i = 0; i < names->functions.count; i++)
      add_frame (&t, &(struct call){ .function = i }, NO_INDEX);
  free (t.texts);
  free (t.functions);
}

struct profile *
gather_take (struct writer *writer, struct span whole, struct span limits)
{
  struct gather *gather = (struct gather *) writer;
  const struct writer_setup *setup = gather->names.setup;
  struct draft *draft = gather->draft;
  struct profile *profile = &draft->profile;
  add_waiting (gather);
  profile->title = draft_text (draft, setup->title ?: "");
  profile->event.wall = setup->wall;
  profile->weight = setup->wall ? WEIGHT_EVENTS : setup->weight;
  profile->inlines = setup->inlines;

  names_settle (&gather->names);
  add_code (draft, &gather->names);
  names_forget (&gather->names);
  /* Who asks only for functions shows no files.  */
  setup->gaps->merged_files &= gather->detail > DETAIL_FUNCTIONS;
  lives_leave (&gather->lives, draft, whole, limits);
  start_draft (gather);
  return draft_finish (draft, whole);
}

static void
finish (struct writer *writer)
{
  struct gather *gather = (struct gather *) writer;
  names_end (&gather->names);
  lives_free (&gather->lives);
  profile_free (&gather->draft->profile);
  free (gather->frames.at);
  free (gather);
}

struct writer *
gather_new (const struct writer_setup *setup, enum profile_detail detail)
{
  struct gather *gather = xmalloc (sizeof *gather);
  *gather = (struct gather){
    .writer = { .event = take_event, .stack = take_stack, .finish = finish },
    .detail = detail,
  };
  names_init (&gather->names, setup,
	      detail == DETAIL_FUNCTIONS ? KEEP_FUNCTIONS : KEEP_LOCATIONS);
  gather->names.patient = setup->live;
  start_draft (gather);
  return &gather->writer;
}
