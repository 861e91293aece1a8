/* One run, from an opened source to the summary.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "../common/memory.h"
#include "../common/signals.h"
#include "../model/gather.h"
#include "../model/select.h"
#include "../summary/advice.h"
#include "../unwind/unwinder.h"
#include "pipeline.h"
#include "timeline.h"

/* How long the events of a running system may take to reach us.  */
#define LAG SECOND

/* It stands on both sides of the unwinder:

     source -> sink -> unwinder -> writer -> the outputs' writers, gather  */
struct pipeline
{
  struct sink sink;
  struct writer writer;
  struct source *source;
  struct outputs *outputs;
  struct unwinder unwinder;
  struct timeline timeline;
  struct writer *gather; /* NULL if no output needs a profile.  */
  enum profile_detail detail;
  /* --time can be applied only once the profile is whole.  */
  bool cuts_last;
  uint64_t signal_time; /* Of a SIGUSR1 that the events have yet to reach.  */
  uint64_t stacks;	/* Those that were wanted.  */
};

static struct pipeline *
pipeline_of (struct writer *writer)
{
  return (void *) ((char *) writer - offsetof (struct pipeline, writer));
}

static void
pass_event (struct writer *writer, const struct event *event)
{
  struct pipeline *p = pipeline_of (writer);
  for (size_t i = 0; i < p->outputs->count; i++)
    if ((writer = p->outputs->at[i].writer) != NULL && writer->event != NULL)
      writer->event (writer, event);
  if (p->gather != NULL)
    p->gather->event (p->gather, event);
}

static void
pass_stack (struct pipeline *p, const struct stack *stack)
{
  struct writer *writer;
  p->stacks++;
  for (size_t i = 0; i < p->outputs->count; i++)
    if ((writer = p->outputs->at[i].writer) != NULL)
      writer->stack (writer, stack);
  if (p->gather != NULL)
    p->gather->stack (p->gather, stack);
}

/* Pass on the wanted part of the time that STACK stands for.  */
static void
pass_span (struct pipeline *p, const struct stack *stack)
{
  struct timeline *timeline = &p->timeline;
  struct event event = *stack->event;
  struct span span
      = { event.time - MIN (event.time, event.sample.period), event.time };
  timeline_advance (timeline, span.end);
  if (timeline->part.start == 0 && !timeline->rotated)
    timeline->period.start = timeline->wanted.start
	= MIN (timeline->period.start, span.start);

  span = span_clip (span, timeline->wanted);
  event.time = span.end;
  event.sample.period = span_length (span);
  struct stack part = *stack;
  part.event = &event;
  if (event.sample.period != 0)
    pass_stack (p, &part);
}

static bool
is_wanted (const struct pipeline *p, const struct event *event)
{
  /* A sample that is a little out of order may be before the origin.  */
  const struct timeline *timeline = &p->timeline;
  return (span_has (timeline->wanted, event->time)
	  || (timeline->part.start == 0 && event->time < timeline->origin)
	  || (timeline->part.end == UINT64_MAX && event->time == UINT64_MAX));
}

static void
take_stack (struct writer *writer, const struct stack *stack)
{
  struct pipeline *p = pipeline_of (writer);
  if (p->source->setup.wall)
    pass_span (p, stack);
  else if (is_wanted (p, stack->event))
    pass_stack (p, stack);
}

static void
add_advice (struct pipeline *p, struct profile *profile,
	    Dwfl_Stop_Reason topic)
{
  char *text = NULL;
  size_t size;
  FILE *stream = open_memstream (&text, &size);
  if (stream == NULL)
    return;
  summary_advise_on (stream, &p->unwinder.summary, p->source, topic);
  fclose (stream);
  for (char *rest = text; rest != NULL && *rest != '\0';)
    {
      const char *line = strsep (&rest, "\n");
      char *marked = xasprintf ("[%s] %s", dwfl_stop_reason_str (topic), line);
      draft_advise ((struct draft *) profile,
		    topic == DWFL_STOP_COMPLETE ? line : marked);
      free (marked);
    }
  free (text);
}

/* Return the profile of the period, which may be the LAST, or NULL.  */
static struct profile *
take_profile (struct pipeline *p, bool last)
{
  if (p->gather == NULL)
    return NULL;
  const struct timeline *timeline = &p->timeline;
  struct span limits = {
    timeline->rotated || timeline->part.start != 0 ? timeline->period.start
						   : 0,
    last && timeline->started ? timeline->wanted.end : timeline->period.end,
  };
  struct profile *profile = gather_take (p->gather, timeline->period, limits);
  profile->date = timeline_date (timeline, p->source->setup.start_time);
  if (p->detail > DETAIL_FUNCTIONS)
    for (size_t i = 0; i < N_ADVICE_TOPICS; i++)
      add_advice (p, profile, advice_topics[i]);
  if (p->cuts_last)
    select_time (profile, time_range_span (&p->outputs->options->time,
					   profile->duration));
  return profile;
}

/* Finish the outputs, and start those that TIME is to be in.  */
static void
rotate (struct pipeline *p, uint64_t time)
{
  struct writer_setup *setup = &p->source->setup;
  struct event tick = { .type = EVENT_TICK, .time = p->timeline.period.end };
  p->unwinder.sink.event (&p->unwinder.sink, &tick);
  unwinder_settle (&p->unwinder);

  p->outputs->dated = true;
  outputs_finish (p->outputs, take_profile (p, false),
		  timeline_date (&p->timeline, setup->start_time));
  timeline_rotate (&p->timeline, time, &setup->start_time);
  if (outputs_open (p->outputs, -1))
    outputs_start (p->outputs, setup);
  else
    p->sink.closed = true;
}

static void
rotate_if_due (struct pipeline *p, uint64_t time)
{
  while (!p->sink.closed && timeline_due (&p->timeline, time))
    rotate (p, time);
  timeline_advance (&p->timeline, time);
}

static void
advance (struct pipeline *p, uint64_t time)
{
  if (p->signal_time != 0 && time >= p->signal_time)
    {
      rotate_if_due (p, p->signal_time);
      p->signal_time = 0;
      if (!p->sink.closed)
	rotate (p, 0);
    }
  rotate_if_due (p, time);
}

static void
obey_signal (struct pipeline *p)
{
  uint64_t time = signals_take_rotation ();
  if (time == 0 || !p->timeline.started || p->sink.closed || p->cuts_last
      || !outputs_can_rotate (p->outputs))
    return;
  /* What has just happened is still on its way, and is what the user wants. */
  if (p->source->sampling)
    p->signal_time = time;
  else
    rotate (p, 0);
}

static void
check_outputs (struct pipeline *p, bool flush)
{
  p->sink.closed
      |= p->unwinder.sink.closed || !outputs_sound (p->outputs, flush);
}

static void
take_event (struct sink *sink, const struct event *event)
{
  struct pipeline *p = (struct pipeline *) sink;
  obey_signal (p);
  if (event_is_frequent (event)
      || (p->source->sampling && event->type == EVENT_EXIT))
    advance (p, event->time);

  /* Unless later ones depend on it, it need not be unwound or counted.  */
  if (sink->closed
      || (event->type == EVENT_SAMPLE && !is_wanted (p, event)
	  && !p->source->setup.wall
	  && (p->source->sampling || !p->unwinder.options->stitch)))
    return;
  p->unwinder.sink.event (&p->unwinder.sink, event);
  check_outputs (p, false);
}

static void
take_idle (struct sink *sink)
{
  struct pipeline *p = (struct pipeline *) sink;
  p->unwinder.sink.idle (&p->unwinder.sink);
  int64_t now = clock_ns (CLOCK_MONOTONIC);
  obey_signal (p);
  if (p->source->sampling && now > LAG)
    advance (p, now - LAG);
  check_outputs (p, p->unwinder.events != 0);
}

/* Returns false after a message if SOURCE cannot give what OPTIONS ask.  */
static bool
plan_time (struct pipeline *p, const struct options *options,
	   uint64_t duration)
{
  p->cuts_last
      = time_range_relative (&options->time) && duration == UNKNOWN_DURATION;
  p->timeline = (struct timeline){
    .part
    = p->cuts_last ? ALL_TIME : time_range_span (&options->time, duration),
    .interval = p->outputs->dated ? options->interval : 0,
    .skips = !p->source->sampling && !p->source->setup.wall,
  };

  for (size_t i = 0; i < p->outputs->count; i++)
    {
      const struct format *format = p->outputs->at[i].format;
      if (p->cuts_last && (format->write == NULL || options->rotating))
	error (0, 0,
	       _("the length of this input is known only at its end, when "
		 "output has been written: give --time in seconds"));
      else if (options->rotating && format == format_named ("sysprof")
	       && p->source->setup.sysprof_header != NULL)
	error (0, 0,
	       _("a Sysprof stream describes each process once, so it cannot "
		 "be rotated into captures: choose another format"));
      else
	continue;
      return false;
    }
  return true;
}

static int
run (struct pipeline *p, const struct options *options)
{
  struct source *source = p->source;
  source->setup.inlines = options->unwind.inlines;
  source->setup.no_lines = options->no_lines;
  source->setup.weight = options->weight;
  p->unwinder.writer = &p->writer;
  p->unwinder.all_events
      = p->outputs->count == 1 && p->outputs->at[0].format->all_events;
  source->setup.gathering = outputs_need_profile (p->outputs, &p->detail);
  outputs_start (p->outputs, &source->setup);
  if (source->setup.gathering)
    p->gather
	= gather_new (&source->setup, p->cuts_last ? DETAIL_TIMES : p->detail);

  if (source->sampling)
    timeline_advance (&p->timeline, clock_ns (CLOCK_MONOTONIC));
  int status = memory_exhausted () ? EXIT_BAD : source->run (source, &p->sink);
  unwinder_settle (&p->unwinder);
  return status;
}

/* Return whether a run that ended with STATUS has a result that is worth
   more than what its output files held before.  */
static bool
has_result (const struct pipeline *p, int status)
{
  const struct outputs *outputs = p->outputs;
  if (p->stacks != 0)
    return true;
  if (time_range_given (&outputs->options->time))
    return false;
  if (p->source->setup.sysprof_header != NULL && outputs->count == 1
      && outputs->at[0].format == format_named ("sysprof"))
    return status != EXIT_BAD;
  return (status == EXIT_OK && p->unwinder.summary.n_counters == 0
	  && !p->unwinder.options->drop_events);
}

static void
print_summary (const struct pipeline *p)
{
  const struct unwinder *unwinder = &p->unwinder;
  Dwfl_Tracker_Counters counters = { .size = sizeof counters };
  dwfl_process_tracker_counters (unwinder->processes.tracker, &counters);
  summary_print (&unwinder->summary, counters.files_opened);
  summary_advise (stderr, &unwinder->summary, unwinder->source);
  if (unwinder->source->advise != NULL)
    unwinder->source->advise (unwinder->source);
  if (p->stacks == 0 && time_range_given (&p->outputs->options->time))
    time_range_explain_empty ();
}

/* Write the last outputs of a run that ended with STATUS, and the summary.  */
static int
finish (struct pipeline *p, const struct options *options, int status)
{
  const struct summary *summary = &p->unwinder.summary;
  struct outputs *outputs = p->outputs;
  bool exhausted = memory_exhausted ();
  if (exhausted)
    status = summary->samples != 0 ? EXIT_PARTIAL : EXIT_BAD;
  if (outputs->kept == NULL)
    memory_release ();

  if (!has_result (p, status))
    outputs_discard (outputs);
  outputs_finish (outputs, take_profile (p, true),
		  timeline_date (&p->timeline, p->source->setup.start_time));

  if ((!outputs->lost || outputs->count > 1) && options->mode == MODE_NAIVE
      && (status != EXIT_BAD || summary->samples != 0))
    print_summary (p);
  if (exhausted && summary->samples == 0)
    error (0, 0, _("out of memory"));
  else if (exhausted)
    error (0, 0, _("out of memory: the profile ends early"));
  /* It is a mistake to ask for an event that was never recorded.  */
  if (outputs->failed
      || (options->unwind.filter.event != NULL && summary->n_counters != 0
	  && p->unwinder.chosen == NULL))
    status = EXIT_BAD;
  return status;
}

int
pipeline_run (struct source *source, uint64_t duration,
	      struct outputs *outputs)
{
  const struct options *options = outputs->options;
  struct pipeline p = {
    .sink = { .event = take_event, .idle = take_idle },
    .writer = { .event = pass_event, .stack = take_stack },
    .source = source,
    .outputs = outputs,
  };
  int status = EXIT_BAD;
  if (unwinder_init (&p.unwinder, source, &options->unwind)
      && plan_time (&p, options, duration))
    status = finish (&p, options, run (&p, options));

  if (p.gather != NULL)
    p.gather->finish (p.gather);
  unwinder_free (&p.unwinder);
  if (source->conclude != NULL)
    status = source->conclude (source, status);
  source->close (source);
  return status;
}
