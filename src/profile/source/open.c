/* Opening a recording, whatever its format.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <system.h>
#include "../common/sysprof-format.h"
#include "../stream/progress.h"
#include "open.h"
#include "perf-data.h"
#include "sysprof.h"

enum input_format
reader_detect (struct input *input)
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
    return _("the input is neither perf.data nor a Sysprof stream nor a "
	     "pprof file");
  if (found == INPUT_SYSPROF && options->format == INPUT_PERF)
    return _("the input is a Sysprof stream, not perf.data");
  if (found == INPUT_PERF
      && (options->format == INPUT_SYSPROF || options->verbatim))
    return _("the input is perf.data, not a Sysprof stream");
  return NULL;
}

struct source *
reader_start (struct input *input, const struct reader_options *options)
{
  input->quiet = options->quiet;
  enum input_format format = reader_detect (input);
  const char *problem = objection (input, format, options);
  if (problem != NULL)
    {
      if (!input->failed && !input->quiet)
	error (0, 0, "%s: %s", input->name, problem);
      input_free (input);
      return NULL;
    }

  input->progress = options->progress;
  if (input->progress)
    progress_show (0, input->size);
  return format == INPUT_PERF ? perf_data_open (input, options)
			      : sysprof_open (input, options->verbatim);
}

struct source *
reader_open (int fd, const char *name, const struct reader_options *options)
{
  struct input input;
  input_init (&input, fd, name);
  return reader_start (&input, options);
}
