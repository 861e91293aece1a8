/* What the sources that read a file or pipe have in common.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <system.h>
#include "../common/clock.h"
#include "../stream/progress.h"
#include "reader.h"

/* How far the latest event may be from now for the input to be current.  */
#define MAX_LAG (10 * SECOND)

static bool
hold (struct source *source, int timeout)
{
  struct reader *reader = (struct reader *) source;
  progress_clear ();
  /* Only a recorder loses anything by waiting.  */
  return input_hold (&reader->input, timeout) || !reader->was_current;
}

void
reader_init (struct reader *reader, struct input *input,
	     void (*deliver) (void *reader, const unsigned char *record,
			      size_t size, uint32_t tag))
{
  reader->input = *input;
  reader->input.chunk->pool = &reader->input.pool;
  reader->input.arg = reader;
  reader->window.deliver = deliver;
  reader->window.arg = reader;
  reader->window.input = &reader->input;

  reader->source.hold = hold;
  reader->source.setup.title = input->name;
  /* Both formats bring their own maps, as of the time of their samples.  */
  reader->source.tracker_flags = DWFL_TRACKER_NO_AUTO_MAPS;
}

bool
reader_tick (void *arg, bool waiting)
{
  struct reader *reader = arg;

  /* A pipe may just as well carry a saved recording.  The recorders' clocks
     are close to this one.  */
  uint64_t lag = clock_ns (CLOCK_MONOTONIC) - reader->window.order.latest;
  reader->source.current
      = reader->source.setup.live && lag + MAX_LAG < 2 * (uint64_t) MAX_LAG;
  reader->was_current |= reader->source.current;

  if (waiting)
    reader->sink->idle (reader->sink);
  return !reader->sink->closed;
}

int64_t
reader_time_bound (const struct reader *reader)
{
  return reader->input.regular ? reader->input.mtime
			       : clock_ns (CLOCK_REALTIME);
}

int
reader_finish (struct reader *reader)
{
  if (!reader->sink->closed)
    window_release (&reader->window, UINT64_MAX);
  input_intact (&reader->input);
  progress_clear ();
  if (!reader->input.failed)
    return EXIT_OK;
  return reader->records != 0 ? EXIT_PARTIAL : EXIT_BAD;
}
