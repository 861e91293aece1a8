/* Turn stack samples into call stacks.
   SPDX-License-Identifier: GPL-3.0-or-later

   The stages are in profile/, and data flows through them one way:

     source/ or live/  ->  unwind/  ->  names/  ->  model/  ->  writers/  */

#include <config.h>
#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "profile/cli/pipeline.h"
#include "profile/common/memory.h"
#include "profile/common/signals.h"
#include "profile/live/live.h"

/* Run SOURCE, which is NULL if it could not be opened.  */
static int
run (struct source *source, struct destination *destination,
     const struct options *options)
{
  if (source == NULL)
    {
      destination_discard (destination);
      destination_close (destination);
      return EXIT_BAD;
    }
  int status = pipeline_run (source, destination, options);
  if (source->conclude != NULL)
    status = source->conclude (source, status);
  source->close (source);
  return status;
}

/* Return whether there is a terminal, with nothing else of ours going to it
   during the run.  */
static bool
may_show_progress (const struct options *options,
		   const struct destination *destination)
{
  return (isatty (STDERR_FILENO) && options->unwind.verbosity == 0
	  && !(destination->terminal && options->format->streaming
	       && !options->format->binary));
}

static int
sample_live (const struct options *options)
{
  struct destination destination;
  if (!destination_open (&destination, options->output,
			 !options->format->streaming, -1))
    return EXIT_BAD;
  struct live_context context = {
    .stitch = options->unwind.stitch,
    .verbose = options->unwind.verbosity > 0,
    .owns_stdout = strcmp (options->output, "-") == 0 && !destination.terminal,
    .status_line = may_show_progress (options, &destination),
  };
  return run (live_open (&options->live, &context), &destination, options);
}

/* Read the file PATH, which may be the main one of a recording in DIRECTORY,
   or else standard input.  */
static int
read_file (const struct options *options, const char *path,
	   const char *directory)
{
  const char *name = path != NULL ? path : _("standard input");
  int fd = path != NULL ? open (path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
  if (fd < 0)
    error (EXIT_BAD, errno, _("cannot open %s"), name);

  /* The writer of an input FIFO may be waiting to open an output FIFO.  */
  struct destination destination;
  bool streaming = options->format->streaming;
  if (!destination_open (&destination, options->output, !streaming, fd))
    return EXIT_BAD;
  if (options->mode == MODE_PASSTHRU && destination.terminal)
    {
      error (0, 0, _("refusing to copy binary data to a terminal"));
      return run (NULL, &destination, options);
    }

  signals_catch_interrupts ();
  struct reader_options reading = {
    .format = options->input_format,
    .verbatim = options->mode == MODE_PASSTHRU,
    .progress = may_show_progress (options, &destination),
    .directory = directory,
    .output = options->output,
  };
  return run (reader_open (fd, name, &reading), &destination, options);
}

static int
read_input (const struct options *options)
{
  const char *input = options->input;
  if (input == NULL || strcmp (input, "-") == 0)
    return read_file (options, NULL, NULL);
  struct stat st;
  if (stat (input, &st) != 0 || !S_ISDIR (st.st_mode))
    return read_file (options, input, NULL);

  char *path = xasprintf ("%s/data", input);
  int status = read_file (options, path, input);
  free (path);
  return status;
}

/* Keep the output from taking the number of a closed standard descriptor,
   and so getting our messages.  Using the stand-in still fails.  */
static void
reserve_standard_descriptors (void)
{
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0)
      open ("/dev/null",
	    (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

int
main (int argc, char **argv)
{
  reserve_standard_descriptors ();
  setlocale (LC_ALL, "");
  /* Other programs read the numbers in our output.  */
  setlocale (LC_NUMERIC, "C");
  bindtextdomain (PACKAGE_TARNAME, LOCALEDIR);
  textdomain (PACKAGE_TARNAME);

  struct options options;
  options_parse (&options, argc, argv);
  signals_disarm ();
  memory_reserve (0);
  int status = (live_requested (&options.live) ? sample_live (&options)
					       : read_input (&options));
  options_free (&options);
  return status;
}
