/* Running on a file or pipe: perf.data, a Sysprof stream or a pprof file.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "../common/signals.h"
#include "../model/select.h"
#include "../saved/saved.h"
#include "pipeline.h"
#include "recording.h"
#include "timeline.h"

static void
filter_threads (struct profile *profile, const struct filter *filter)
{
  bool *wanted = xcalloc (profile->n_threads + 1, sizeof *wanted);
  for (size_t i = 0; i < profile->n_threads; i++)
    {
      const struct profile_thread *thread = &profile->threads[i];
      const struct profile_process *process
	  = &profile->processes[thread->process];
      wanted[i] = filter_accepts_thread (filter, process->pid, thread->name,
					 process->name);
    }
  select_threads (profile, wanted);
  free (wanted);
}

/* Make of PROFILE, from the file NAME, what OPTIONS ask for.  */
static bool
apply_options (struct profile *profile, const char *name,
	       const struct options *options)
{
  const struct filter *filter = &options->unwind.filter;
  if (options->unwind.wall && !profile->event.wall)
    {
      error (0, 0, _("%s was saved without --wall, and has no waits"), name);
      return false;
    }
  if (time_range_given (&options->time))
    {
      if (profile->resolution == 0)
	{
	  error (0, 0, _("%s has no times, which --time needs"), name);
	  return false;
	}
      select_time (profile,
		   time_range_span (&options->time, profile->duration));
    }
  if (filter->comm != NULL || filter->pids.count != 0)
    filter_threads (profile, filter);
  if (options->weight != WEIGHT_DEFAULT && !profile->event.wall)
    profile->weight = options->weight;
  return true;
}

static int
run_saved (struct input *input, struct outputs *outputs)
{
  const struct options *options = outputs->options;
  if (outputs->dated)
    {
      error (0, 0, _("%s is a finished profile, and cannot be rotated"),
	     input->name);
      return EXIT_BAD;
    }
  struct profile *profile = saved_read (input, options->unwind.filter.event);
  bool had_samples = profile != NULL && profile->total.samples != 0;
  if (profile == NULL || !outputs_do_without_samples (outputs)
      || !apply_options (profile, input->name, options))
    {
      profile_free (profile);
      return EXIT_BAD;
    }

  uint64_t samples = profile->total.samples;
  char *advice = xstrdup (profile->advice);
  if (options->mode == MODE_NONE || (had_samples && samples == 0))
    outputs_discard (outputs);
  outputs_finish (outputs, profile, 0);
  if (had_samples && samples == 0)
    {
      error (0, 0,
	     _("no sample is of the kind that was asked for; nothing was "
	       "written"));
      if (time_range_given (&options->time))
	time_range_explain_empty ();
    }
  else if (!outputs->lost)
    {
      error (0, 0, _("%" PRIu64 " samples"), samples);
      fputs (advice, stderr);
    }
  free (advice);
  return outputs->failed ? EXIT_BAD : EXIT_OK;
}

/* Read INPUT once beforehand, if that is possible, to return how long it is.
 */
static uint64_t
measure (const struct input *input, struct reader_options reading)
{
  if (!input->regular)
    return UNKNOWN_DURATION;
  struct input again;
  input_init_again (&again, input, 0);
  reading.quiet = true;
  reading.progress = false;
  struct source *source = reader_start (&again, &reading);
  if (source == NULL)
    return UNKNOWN_DURATION;
  uint64_t duration = timeline_measure (source);
  source->close (source);
  return duration;
}

/* FD may be the main file of a recording in DIRECTORY.  */
static int
run_file (int fd, const char *name, const char *directory,
	  struct outputs *outputs)
{
  /* The writer of an input FIFO may be waiting to open an output FIFO.  */
  const struct options *options = outputs->options;
  if (!outputs_open (outputs, fd))
    return EXIT_BAD;
  if (options->mode == MODE_PASSTHRU && outputs->at[0].destination.terminal)
    {
      error (0, 0, _("refusing to copy binary data to a terminal"));
      return EXIT_BAD;
    }

  struct reader_options reading = {
    .verbatim = options->mode == MODE_PASSTHRU,
    .progress = outputs_allow_progress (outputs),
    .directory = directory,
    .outputs = options->paths,
    .format = options->input_format,
  };
  if (outputs->kept == NULL)
    signals_catch_interrupts ();
  struct input input;
  input_init (&input, fd, name);
  if (options->wants_pprof
      || (reading.format == INPUT_DETECT && !reading.verbatim
	  && reader_detect (&input) == INPUT_DETECT && saved_detect (&input)))
    {
      int status = run_saved (&input, outputs);
      input_free (&input);
      return status;
    }

  uint64_t duration
      = (time_range_relative (&options->time) ? measure (&input, reading)
					      : UNKNOWN_DURATION);
  struct source *source = reader_start (&input, &reading);
  return source != NULL ? pipeline_run (source, duration, outputs) : EXIT_BAD;
}

int
recording_run (const char *path, struct outputs *outputs)
{
  if (path == NULL || strcmp (path, "-") == 0)
    return run_file (STDIN_FILENO, _("standard input"), NULL, outputs);

  struct stat st;
  bool directory = stat (path, &st) == 0 && S_ISDIR (st.st_mode);
  char *file = xasprintf (directory ? "%s/data" : "%s", path);
  int status = EXIT_BAD;
  int fd = open (file, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    error (0, errno, _("cannot open %s"), file);
  else
    {
      status = run_file (fd, file, directory ? path : NULL, outputs);
      close (fd);
    }
  free (file);
  return status;
}
