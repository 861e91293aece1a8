/* Counting the distinct stacks, for the formats that sum up a profile.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <libeu.h>
#include "tally.h"

static void
take_event (struct writer *writer, const struct event *event)
{
  struct tally *tally = (struct tally *) writer;
  if (event->type == EVENT_LOST)
    tally->lost += event->lost;
  names_event (&tally->names, event);
}

/* KEY holds the words of a struct tally_key.  */
static struct tally_sum *
sum_of (struct intern *stacks, const struct ids *key)
{
  size_t size = key->count * sizeof *key->at;
  return intern_value (stacks, intern (stacks, key->at, size, NULL));
}

static void
add_sample (struct tally_sum *sum, const struct sample *sample)
{
  sum->samples++;
  sum->events += sample->period != 0 ? sample->period : 1;
}

static void
update_totals (struct tally *tally, const struct stack *stack)
{
  const struct event *event = stack->event;
  const struct counter *counter = event->sample.counter;
  if (tally->total.samples == 0)
    {
      tally->first_time = tally->last_time = event->time;
      tally->counter_name = names_add_text (&tally->names, counter->name);
      tally->nanoseconds = counter->nanoseconds && event->sample.period != 0;
      tally->timelike = counter->timelike;
      tally->period = counter->period;
    }
  if (event->time > tally->last_time)
    tally->last_time = event->time;
  add_sample (&tally->total, &event->sample);
  tally->incomplete += stack->stop != DWFL_STOP_COMPLETE;
  tally->inferred += stack->inferred > 0;
}

static void
take_stack (struct writer *writer, const struct stack *stack)
{
  struct tally *tally = (struct tally *) writer;
  struct names *names = &tally->names;
  struct ids *key = &tally->key;

  struct thread thread = { .comm = names_comm (names, stack) };
  if (tally->detail >= TALLY_THREADS)
    {
      thread.pid = stack->event->pid;
      thread.tid = stack->event->tid;
    }
  key->count = 0;
  ids_push (key, intern (&tally->threads, &thread, sizeof thread, NULL));
  ids_push (key, tally->detail >= TALLY_THREADS && stack->inferred > 0);

  if (tally->detail == TALLY_LOCATIONS)
    names_locations (names, stack, key);
  else
    names_functions (names, stack, key);
  if (stack->stop != DWFL_STOP_COMPLETE)
    {
      uint32_t stop = names_stop (names, stack->stop);
      if (tally->detail != TALLY_LOCATIONS)
	stop = names_calls (names, names_location (names, stop))->function;
      ids_push (key, stop);
    }

  add_sample (sum_of (&tally->stacks, key), &stack->event->sample);
  update_totals (tally, stack);
}

/* Count the stacks anew, with FINAL[F] in place of each function F.  */
static void
replace_functions (struct tally *tally, const uint32_t *final)
{
  struct intern stacks = { .value_size = sizeof (struct tally_sum) };
  struct ids *key = &tally->key;
  for (size_t i = 0; i < tally->stacks.count; i++)
    {
      struct tally_row row = tally_row (tally, i);
      key->count = 0;
      ids_push (key, row.key->thread);
      ids_push (key, row.key->inferred);
      for (size_t j = 0; j < row.depth; j++)
	ids_push (key, final[row.key->frames[j]]);

      struct tally_sum *sum = sum_of (&stacks, key);
      sum->samples += row.sum->samples;
      sum->events += row.sum->events;
    }
  intern_clear (&tally->stacks);
  tally->stacks = stacks;
}

static void
finish (struct writer *writer)
{
  struct tally *tally = (struct tally *) writer;
  uint32_t *final = names_settle (&tally->names);
  if (final != NULL && tally->detail != TALLY_LOCATIONS)
    replace_functions (tally, final);
  free (final);

  tally->write (tally, tally->names.setup->out);
  names_end (&tally->names);
  intern_clear (&tally->threads);
  intern_clear (&tally->stacks);
  free (tally->key.at);
  free (tally);
}

struct writer *
tally_writer_new (const struct writer_setup *setup, enum tally_detail detail,
		  void (*write) (struct tally *, FILE *))
{
  struct tally *tally = xmalloc (sizeof *tally);
  *tally = (struct tally){
    .writer = { .event = take_event, .stack = take_stack, .finish = finish },
    .write = write,
    .detail = detail,
    .stacks.value_size = sizeof (struct tally_sum),
  };
  names_init (&tally->names, setup,
	      detail == TALLY_LOCATIONS ? KEEP_LOCATIONS : KEEP_FUNCTIONS);
  tally->names.patient = setup->live;
  if (setup->title != NULL)
    tally->title = names_add_text (&tally->names, setup->title);
  return &tally->writer;
}
