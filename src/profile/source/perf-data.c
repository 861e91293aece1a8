/* The source that reads perf.data, in its file or its pipe form.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "../common/intern.h"
#include "../common/signals.h"
#include "perf-clock.h"
#include "perf-data.h"
#include "perf-deferred.h"
#include "perf-origin.h"

#define RECORD_FINISHED_ROUND 68
/* perf's own records, which have no trailer, start here.  */
#define RECORD_FIRST_OF_TOOL 64
/* How far the records of one ring may be out of order.  */
#define RING_DISORDER (10 * MILLISECOND)

struct perf_data
{
  struct reader reader;
  struct perf_header header;
  struct perf_stream stream;
  struct perf_parts parts;
  struct perf_clock clock;
  struct perf_deferred deferred;
  bool sampled;		 /* Any sample has been read.  */
  bool launched;	 /* So has the exec of the command that perf ran.  */
  struct intern written; /* When each path with a build ID was.  */
  /* The records that the rings said were lost, and perf's count at its end. */
  uint64_t lost_on_the_way, lost_in_all;

  /* The current record, if it is an event that is yet to be held.  */
  bool pending;
  struct event event;
  int index;
};

/* Return a date by which perf had read the build ID of MAPPING's path.  It
   tells whether that is of what was mapped, or of a file that replaced it.  */
static int64_t
build_id_date (struct perf_data *perf, const Dwfl_Mapping *mapping)
{
  struct perf_header *header = &perf->header;
  int64_t bound = mapping->build_id_time;
  bool added;
  int64_t *known
      = intern_value (&perf->written, intern (&perf->written, mapping->name,
					      strlen (mapping->name), &added));
  if (added)
    *known = perf_clock_written (mapping->name);
  int64_t written = *known;
  if (written <= mapping->time || written > bound)
    return bound;

  /* perf stops when its target ends, and a whole machine is never without
     samples.  Otherwise it may have gone on for any time after the last.  */
  uint64_t end = (header->target == -1
		      ? header->last_sample_time
		      : perf_build_ids_target_ended (&header->build_ids));
  if (end == 0)
    return bound;
  int64_t finished = perf_clock_finished (header, bound,
					  MAX (end, header->last_sample_time));
  return written > finished ? finished : bound;
}

/* Add to the executable mapping of EVENT all else that tells its file.  */
static void
identify_file (struct perf_data *perf, struct event *event)
{
  Dwfl_Mapping *mapping = &event->mmap;
  mapping->build_id_time = reader_time_bound (&perf->reader);
  mapping->time
      = perf_clock_bound (&perf->header, mapping->build_id_time, event->time);
  bool datable
      = perf->reader.source.setup.this_kernel && mapping->build_id_len == 0;
  if (datable)
    mapping->time
	= perf_clock_refine (&perf->clock, &perf->header, mapping->name,
			     mapping->time, event->time);
  perf_build_ids_apply (&perf->header.build_ids, mapping);
  if (datable && perf->clock.needed && mapping->build_id_len != 0)
    mapping->build_id_time = build_id_date (perf, mapping);
}

static void
prefer (struct perf_data *perf, const struct perf_event *event)
{
  if (event != NULL)
    perf->reader.source.preferred = event->layout.counter;
}

/* Deliver the sample EVENT of LEADER, and again for each other member of its
   group that has counted since the last.  Those counts are the periods.  */
static void
deliver_sample (struct perf_data *perf, const struct perf_layout *leader,
		struct event *event)
{
  struct perf_events *events = &perf->header.events;
  struct reader *reader = &perf->reader;
  if (reader->source.preferred == NULL)
    prefer (perf, perf_events_best (events, true));

  uint64_t period = event->sample.period;
  pid_t tid = leader->inherit ? event->tid : 0;
  uint64_t id, count;
  while (perf_record_member (leader, &reader->scratch.group, &id, &count))
    {
      int index = perf_events_find (events, id);
      uint64_t rise
	  = index < 0 ? 0 : perf_events_rise (events, id, tid, count);
      if (rise == 0)
	continue;
      struct perf_event *member = events->list[index];
      if (&member->layout == leader)
	period = rise;
      else
	{
	  member->sampled = true;
	  event->sample.counter = member->layout.counter;
	  event->sample.period = rise;
	  reader->sink->event (reader->sink, event);
	}
    }
  event->sample.counter = leader->counter;
  event->sample.period = period;
  reader->sink->event (reader->sink, event);
}

static void
deliver_deferred (void *arg, const unsigned char *record, size_t size,
		  uint32_t index, const struct sample *chain)
{
  struct perf_data *perf = arg;
  struct perf_layout *layout = &perf->header.events.list[index]->layout;
  struct event event;
  if (!perf_record_decode (layout, record, size, &perf->reader.scratch, &event)
      || event.type != EVENT_SAMPLE)
    return;
  if (chain != NULL && chain->user_depth != 0)
    {
      event.sample.user_chain = chain->user_chain;
      event.sample.user_depth = chain->user_depth;
      event.sample.address_only = event.sample.user_omitted = false;
    }
  deliver_sample (perf, layout, &event);
}

/* Return whether EVENT ends what its thread was running.  */
static bool
ends_program (const struct event *event)
{
  return (event->type == EVENT_EXIT
	  || (event->type == EVENT_COMM && event->comm.exec));
}

/* Give the COMM EVENT perf's own command, if it is the exec of that.  */
static void
add_command_line (struct perf_data *perf, struct event *event)
{
  if (!event->comm.exec || perf->launched)
    return;
  const char *command = perf->header.command;
  const char *slash = memrchr (command, '/', strcspn (command, " "));
  perf->launched = (event->comm.name[0] != '\0'
		    && startswith (slash != NULL ? slash + 1 : command,
				   event->comm.name));
  if (perf->launched)
    event->comm.command_line = command;
}

static void
deliver (void *arg, const unsigned char *record, size_t size, uint32_t index)
{
  struct perf_data *perf = arg;
  struct reader *reader = &perf->reader;
  struct perf_layout *layout = &perf->header.events.list[index]->layout;
  struct event event;
  if (!perf_record_decode (layout, record, size, &reader->scratch, &event))
    return;

  if (event.type == EVENT_MMAP && (event.mmap.flags & DWFL_MAPPING_EXEC))
    identify_file (perf, &event);

  uint64_t cookie = reader->scratch.cookie;
  if (cookie != 0 && event.type != EVENT_SAMPLE)
    perf_deferred_chain (&perf->deferred, &event, cookie);
  else if (cookie != 0 && event.sample.user.stack_size == 0)
    perf_deferred_sample (&perf->deferred, event.tid, cookie, record, size,
			  index);
  else if (event.type == EVENT_SAMPLE)
    deliver_sample (perf, layout, &event);
  else
    {
      if (perf->deferred.bytes != 0 && ends_program (&event))
	{
	  /* That uses the scratch space that EVENT points into.  */
	  perf_deferred_release (&perf->deferred, event.tid);
	  perf_record_decode (layout, record, size, &reader->scratch, &event);
	}
      if (event.type == EVENT_COMM)
	add_command_line (perf, &event);
      reader->sink->event (reader->sink, &event);
    }
}

/* Return the index of the event of STREAM's current record, or -1.  */
static int
find_event (const struct perf_data *perf, const struct perf_stream *stream)
{
  const struct perf_events *events = &perf->header.events;
  if (events->count <= 1)
    return (int) events->count - 1;
  uint64_t id = perf_record_id (&events->list[0]->layout, stream->record,
				stream->size);
  int index = id == 0 ? 0 : perf_events_find (events, id);
  /* What perf makes up has the trailer of the first event.  */
  return index < 0 && stream->type != RECORD_SAMPLE ? 0 : index;
}

/* Decode STREAM's current record, so that damage is found in the order of
   the input.  Returns whether it is an event.  */
static bool
examine (struct perf_data *perf, struct perf_stream *stream)
{
  if (stream->type < RECORD_FIRST_OF_TOOL)
    {
      perf->index = find_event (perf, stream);
      if (perf->index < 0)
	return input_fail (stream->input, stream->offset,
			   _("a record belongs to no known event"));
      if (!perf_record_decode (&perf->header.events.list[perf->index]->layout,
			       stream->record, stream->size,
			       &perf->reader.scratch, &perf->event))
	return (input_intact (stream->input)
		&& input_fail (stream->input, stream->offset,
			       _("a record of type %u is too short for its "
				 "fields"),
			       (unsigned int) stream->type));
      perf->lost_in_all += perf->reader.scratch.lost_in_all;
      if (stream->type == RECORD_LOST)
	perf->lost_on_the_way += perf->event.lost;
      if (perf->event.type != EVENT_OTHER || perf->reader.scratch.cookie != 0)
	return true;
    }
  perf_header_record (&perf->header, stream);
  return false;
}

static void
hold (struct perf_data *perf, const struct perf_stream *stream)
{
  struct reader *reader = &perf->reader;
  struct perf_events *events = &perf->header.events;
  struct perf_event *event = events->list[perf->index];
  bool sample = perf->event.type == EVENT_SAMPLE;
  if (sample && !event->sampled)
    {
      perf_events_join (events);
      perf->sampled = event->sampled = true;
      event->layout.machine = perf_origin_machine (&perf->header);
      const struct perf_event *best = perf_events_best (events, false);
      if (reader->source.preferred == NULL && best != NULL
	  && best->layout.counter == event->layout.counter)
	prefer (perf, best);
    }

  /* A record that cannot have a time keeps its place.  */
  uint64_t time = perf->event.time;
  if (!sample && !event->layout.sample_id_all)
    time = reader->window.order.latest;
  reader->records++;
  window_add (&reader->window, stream->from, stream->record, stream->size,
	      time, perf->index);
}

/* Deliver the records up to time LIMIT.  */
static void
release (struct perf_data *perf, uint64_t limit)
{
  /* Wait for the best event's first sample rather than settle for another
     that happens to come sooner.  */
  if (!perf->sampled || perf->reader.source.preferred != NULL)
    window_release (&perf->reader.window, limit);
}

/* Hold the next event of STREAM.  Returns false if there is none.  */
static bool
hold_next (struct perf_data *perf, struct perf_stream *stream)
{
  while (!perf->reader.sink->closed && perf_stream_next (stream))
    if (examine (perf, stream))
      {
	hold (perf, stream);
	return true;
      }
    else if (stream->type == RECORD_FINISHED_ROUND && perf->parts.count == 0)
      release (perf, order_end_round (&perf->reader.window.order));
  return false;
}

/* Each part is nearly in time order, so always read the one that lags.  */
static void
merge_parts (struct perf_data *perf)
{
  struct order queue = { 0 };
  for (size_t i = 0; i < perf->parts.count; i++)
    order_push (&queue, (struct order_entry){ .owner = &perf->parts.at[i] });

  struct order_entry next;
  while (order_pop (&queue, UINT64_MAX, &next))
    {
      struct perf_part *part = next.owner;
      if (next.time > RING_DISORDER)
	release (perf, next.time - RING_DISORDER);
      if (hold_next (perf, &part->stream))
	{
	  next.time = MAX (next.time, perf->event.time);
	  order_push (&queue, next);
	}
      else if (part->input.failed)
	{
	  perf->reader.input.failed = true;
	  if (signals_stop_requested ())
	    break;
	}
    }
  order_free (&queue);
}

/* A ring tells of a loss only along with its next record, if there is one.  */
static void
deliver_last_losses (struct perf_data *perf)
{
  if (perf->lost_in_all <= perf->lost_on_the_way)
    return;
  struct event event = { .type = EVENT_LOST,
			 .pid = -1,
			 .tid = -1,
			 .cpu = -1,
			 .time = perf->reader.window.order.latest,
			 .lost = perf->lost_in_all - perf->lost_on_the_way };
  perf->reader.sink->event (perf->reader.sink, &event);
}

static int
run (struct source *source, struct sink *sink)
{
  struct perf_data *perf = (struct perf_data *) source;
  struct input *input = &perf->reader.input;
  perf->reader.sink = sink;
  input->tick = reader_tick;

  if (perf->pending)
    hold (perf, &perf->stream);
  while (hold_next (perf, &perf->stream))
    continue;
  merge_parts (perf);

  if (sink->closed)
    input->failed = true;
  else if (perf->header.unfinished)
    input_fail (input, input->offset,
		_("the recording ends without perf having finished it"));
  else if (perf->header.features_lost)
    input_fail (input, perf->header.data_end,
		_("the description after the data is cut or damaged"));
  else if (perf->header.events.count == 0)
    input_fail (input, input->offset, _("the input ends after its header"));
  int status = reader_finish (&perf->reader);
  perf_deferred_end (&perf->deferred);
  deliver_last_losses (perf);
  return status;
}

static void
close_source (struct source *source)
{
  struct perf_data *perf = (struct perf_data *) source;
  intern_clear (&perf->written);
  window_free (&perf->reader.window);
  perf_parts_free (&perf->parts);
  perf_stream_free (&perf->stream);
  perf_header_free (&perf->header);
  input_free (&perf->reader.input);
  free (perf);
}

/* Say what kind of source PERF is, now that its header is known.  */
static void
describe (struct perf_data *perf)
{
  struct perf_header *header = &perf->header;
  struct source *source = &perf->reader.source;
  struct writer_setup *setup = &source->setup;
  perf_origin_judge (header, source);
  source->switches = perf_events_switches (&header->events);
  setup->live = !perf->reader.input.regular && setup->this_kernel;
  if (!setup->live)
    source->tracker_flags |= DWFL_TRACKER_REPLAY;

  if (header->command[0] != '\0')
    setup->title = header->command;
  if (header->kernel_anchor[0] != '\0')
    setup->kernel_anchor = header->kernel_anchor;
  setup->kernel_anchor_address = header->kernel_anchor_address;
  setup->kernel_modules = &header->kernel_modules;
  setup->clock = perf_clock_of (header);
  setup->start_time
      = perf_clock_bound (&perf->header, reader_time_bound (&perf->reader), 0);

  header->build_ids.stream = &perf->stream;
  header->build_ids.start = header->data_offset;
  header->build_ids.target = header->target;
  header->build_ids.parts = &perf->parts;
  header->build_ids.this_machine = setup->this_machine;
  header->build_ids.recorder_is_32_bit
      = perf_origin_machine (header) == EM_386;
}

static void
open_parts (struct perf_data *perf, const struct reader_options *options)
{
  struct input *input = &perf->reader.input;
  if (options->directory == NULL)
    input_fail (input, 0,
		_("this is part of a recording; give -i its directory"));
  else if (!perf_parts_open (&perf->parts, options->directory,
			     options->outputs, perf->header.swap))
    input->failed = true;
}

struct source *
perf_data_open (struct input *input, const struct reader_options *options)
{
  struct perf_data *perf = xcalloc (1, sizeof *perf);
  struct reader *reader = &perf->reader;
  reader_init (reader, input, deliver);
  perf->written.value_size = sizeof (int64_t);
  perf->deferred.deliver = deliver_deferred;
  perf->deferred.arg = perf;
  reader->source.run = run;
  reader->source.close = close_source;

  /* In the pipe form, the header is the records before the first event.  */
  if (perf_header_read (&perf->header, &reader->input))
    {
      perf_stream_init (&perf->stream, &reader->input, perf->header.swap,
			perf->header.data_end);
      if (perf->header.has_parts)
	open_parts (perf, options);
      /* The window can read a record again only from the one input.  */
      reader->window.use_disk = perf->parts.count == 0;
      while (!perf->pending && perf_stream_next (&perf->stream))
	perf->pending = examine (perf, &perf->stream);
    }
  if (reader->input.failed)
    {
      close_source (&reader->source);
      return NULL;
    }
  describe (perf);
  return &reader->source;
}
