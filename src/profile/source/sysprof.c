/* The source that reads a Sysprof stream or capture.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "../common/sysprof-format.h"
#include "sysprof-frame.h"
#include "sysprof.h"

/* Sysprof empties one CPU's ring at a time, each at least twice a second,
   and does not say when it has been round.  From a pipe, we hold an event
   for one or two of these intervals.  */
#define ROUND_INTERVAL SECOND

/* Why a frame is held.  One that changes a process is held twice: it takes
   effect in time order, but passes through in the order of the input.  */
enum
{
  AS_EVENT,
  AS_FRAME,
};

struct sysprof
{
  struct reader reader;
  unsigned char header[SYSPROF_HEADER_SIZE];
  bool swap;
  bool verbatim;
  bool has_maps;
  pid_t running;     /* A process lately seen to exist, or 0.  */
  int64_t round_due; /* On the monotonic clock.  */
  uint64_t misfits;  /* Frames of the stack type that are no stacks.  */
  uint64_t first_misfit;
  unsigned char frame[MAX_RECORD_SIZE];
};

static void
deliver (void *arg, const unsigned char *frame, size_t size, uint32_t tag)
{
  struct sysprof *sysprof = arg;
  struct reader *reader = &sysprof->reader;
  struct event event = { .type = EVENT_OTHER, .pid = -1, .tid = -1 };
  if (tag == AS_EVENT)
    sysprof_frame_decode (frame, size, sysprof->swap, &reader->scratch,
			  &event);

  if (tag == AS_FRAME || frame[SYSPROF_FRAME_TYPE] == SYSPROF_SAMPLE)
    {
      /* Pass on no zeros in place of a frame that was cut off the file.  */
      event.frame = memcpy (sysprof->frame, frame, size);
      event.frame_size = size;
      if (load16 (sysprof->frame, sysprof->swap) != size)
	return;
    }
  if (event.type == EVENT_MMAP)
    event.mmap.time = reader_time_bound (reader);
  reader->sink->event (reader->sink, &event);
}

/* Return whether a sample of PID can only lose by waiting.  That is so if
   the maps have to come from /proc, which shows them as they are now.  */
static bool
urgent (struct sysprof *sysprof, pid_t pid)
{
  if (sysprof->has_maps || sysprof->reader.input.regular || pid <= 0)
    return false;
  if (pid != sysprof->running && kill (pid, 0) != 0 && errno == ESRCH)
    return false;
  sysprof->running = pid;
  return true;
}

static void
hold (struct sysprof *sysprof, const unsigned char *frame, size_t size)
{
  struct reader *reader = &sysprof->reader;
  struct window *window = &reader->window;
  struct event event;
  sysprof_frame_decode (frame, size, sysprof->swap, &reader->scratch, &event);
  sysprof->has_maps |= event.type == EVENT_MMAP;
  if (event.type == EVENT_OTHER && frame[SYSPROF_FRAME_TYPE] == SYSPROF_STACK
      && sysprof->misfits++ == 0)
    sysprof->first_misfit = reader->input.offset;

  if (event.type != EVENT_OTHER)
    window_add (window, &reader->input, frame, size, event.time, AS_EVENT);
  if (event.type != EVENT_SAMPLE)
    window_add (window, &reader->input, frame, size, window->order.latest,
		AS_FRAME);
  else if (urgent (sysprof, event.pid))
    window_release (window, UINT64_MAX);
}

static bool
tick (void *arg, bool waiting)
{
  struct sysprof *sysprof = arg;
  struct window *window = &sysprof->reader.window;
  int64_t now = clock_ns (CLOCK_MONOTONIC);
  if (!sysprof->reader.input.regular && now >= sysprof->round_due)
    {
      sysprof->round_due = now + ROUND_INTERVAL;
      window_release (window, order_end_round (&window->order));
    }
  return reader_tick (arg, waiting);
}

/* Return the next frame, and its size in *SIZE, or NULL.  */
static const unsigned char *
peek_frame (struct sysprof *sysprof, size_t *size)
{
  struct input *input = &sysprof->reader.input;
  const unsigned char *frame = input_peek (input, SYSPROF_FRAME_BODY);
  if (frame != NULL)
    {
      *size = load16 (frame, sysprof->swap);
      if (*size >= SYSPROF_FRAME_BODY && *size % 8 == 0)
	frame = input_peek (input, *size);
      else if (input_intact (input))
	input_fail (input, input->offset,
		    _("a frame has the impossible size %zu"), *size);
    }
  if (frame == NULL && input->available != 0)
    input_fail (input, input->offset, _("the input is cut short"));
  return input->failed ? NULL : frame;
}

static int
run (struct source *source, struct sink *sink)
{
  struct sysprof *sysprof = (struct sysprof *) source;
  struct reader *reader = &sysprof->reader;
  struct input *input = &reader->input;
  reader->sink = sink;
  input->tick = tick;

  const unsigned char *frame;
  size_t size;
  while (!sink->closed && (frame = peek_frame (sysprof, &size)) != NULL)
    {
      if (sysprof->verbatim)
	deliver (sysprof, frame, size, AS_FRAME);
      else
	hold (sysprof, frame, size);
      reader->records++;
      input_advance (input, size);
    }

  int status = reader_finish (reader);
  if (sysprof->misfits != 0 && !input->quiet)
    error (0, 0,
	   _("%s: frames of type 18 whose sizes fit no stack sample were not "
	     "unwound: %" PRIu64 ", the first at offset %" PRIu64),
	   input->name, sysprof->misfits, sysprof->first_misfit);
  return status;
}

static void
close_source (struct source *source)
{
  struct reader *reader = (struct reader *) source;
  window_free (&reader->window);
  input_free (&reader->input);
  free (reader);
}

static bool
read_header (struct sysprof *sysprof)
{
  struct input *input = &sysprof->reader.input;
  unsigned char *header = sysprof->header;
  if (input_peek (input, SYSPROF_HEADER_SIZE) == NULL)
    return input_fail (input, input->available, _("the header is cut short"));
  memcpy (header, input->next, SYSPROF_HEADER_SIZE);
  input_advance (input, SYSPROF_HEADER_SIZE);

  sysprof->swap = sysprof_swapped (header);
  /* Unwinding moves the frames.  */
  if (!sysprof->verbatim)
    memset (header + SYSPROF_HEADER_INDEX, 0, 8);
  return true;
}

static int64_t
start_time (const unsigned char *header)
{
  char text[64] = "";
  memcpy (text, header + SYSPROF_HEADER_DATE, sizeof text - 1);
  struct tm date = { 0 };
  if (strptime (text, "%Y-%m-%dT%H:%M:%S", &date) == NULL)
    return 0;
  return timespec_ns ((struct timespec){ .tv_sec = timegm (&date) });
}

struct source *
sysprof_open (struct input *input, bool verbatim)
{
  struct sysprof *sysprof = xcalloc (1, sizeof *sysprof);
  struct source *source = &sysprof->reader.source;
  reader_init (&sysprof->reader, input, deliver);
  sysprof->verbatim = verbatim;
  if (!read_header (sysprof))
    {
      close_source (source);
      return NULL;
    }

  /* Nothing says where a stream is from, and even a saved one may be of
     processes that still run.  */
  source->run = run;
  source->close = close_source;
  source->maps_optional = true;
  source->recorder = "Sysprof";
  source->saved_time = input->mtime;
  source->setup.live = !input->regular;
  source->setup.this_machine = source->setup.this_kernel = true;
  source->setup.start_time = start_time (sysprof->header);
  source->setup.clock = CLOCK_MONOTONIC;
  source->setup.sysprof_header = sysprof->header;
  return source;
}
