/* What the sources that read a file or pipe have in common.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <system.h>
#include "../clock.h"
#include "../sysprof-format.h"
#include "progress.h"
#include "reader.h"

/* How far the latest event may be from now for the input to be current.  */
#define MAX_LAG (10 * SECOND)

static enum input_format
detect (struct input *input)
{
  const unsigned char *magic = input_peek (input, 8);
  if (magic == NULL)
    return INPUT_DETECT;
  if (load32 (magic, false) == SYSPROF_MAGIC
      || load32 (magic, true) == SYSPROF_MAGIC)
    return INPUT_SYSPROF;
  if (memcmp (magic, "PERFILE2", 8) == 0 || memcmp (magic, "2ELIFREP", 8) == 0)
    return INPUT_PERF;
  return INPUT_DETECT;
}

/* Return why INPUT, which is in format FOUND, is of no use, or NULL.  */
static const char *
objection (const struct input *input, enum input_format found,
	   const struct reader_options *options)
{
  if (input->available == 0)
    return _("the input is empty");
  if (found == INPUT_DETECT)
    return _("the input is neither perf.data nor a Sysprof stream");
  if (found == INPUT_SYSPROF && options->format == INPUT_PERF)
    return _("the input is a Sysprof stream, not perf.data");
  if (found == INPUT_PERF
      && (options->format == INPUT_SYSPROF || options->verbatim))
    return _("the input is perf.data, not a Sysprof stream");
  return NULL;
}

struct source *
reader_open (int fd, const char *name, const struct reader_options *options)
{
  struct input input;
  input_init (&input, fd, name);
  input.quiet = options->quiet;
  enum input_format format = detect (&input);
  const char *problem = objection (&input, format, options);
  if (problem != NULL)
    {
      if (!input.failed && !input.quiet)
	error (0, 0, "%s: %s", name, problem);
      input_free (&input);
      return NULL;
    }

  input.progress = options->progress;
  if (input.progress)
    progress_show (0, input.size);
  return format == INPUT_PERF ? perf_data_open (&input, options)
			      : sysprof_open (&input, options->verbatim);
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
