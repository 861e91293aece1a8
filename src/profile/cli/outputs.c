/* All the files that a run writes.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "../model/draft.h"
#include "outputs.h"

static bool
exists (const char *path)
{
  struct stat status;
  return lstat (path, &status) == 0;
}

/* Return PATH with NUMBER before its ending.  */
static char *
numbered (const char *path, unsigned long number)
{
  const char *ending = format_ending (path);
  return xasprintf ("%.*s.%lu%s", (int) (ending - path), path, number, ending);
}

/* Return a path that no file has, from the strftime format PATTERN.  */
static char *
dated_path (const char *pattern, int64_t date)
{
  time_t seconds = (date ?: clock_ns (CLOCK_REALTIME)) / SECOND;
  struct tm local;
  char path[PATH_MAX];
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
  if (localtime_r (&seconds, &local) == NULL
      || strftime (path, sizeof path, pattern, &local) == 0)
    snprintf (path, sizeof path, "%s", pattern);
#pragma GCC diagnostic pop
  if (!exists (path))
    return xstrdup (path);

  /* Find the end of the numbers that are taken, without trying each.  */
  unsigned long taken = 0, vacant = 0;
  while (vacant != taken + 1)
    {
      unsigned long number
	  = vacant == 0 ? 2 * taken + 1 : (taken + vacant) / 2;
      char *other = numbered (path, number);
      *(exists (other) ? &taken : &vacant) = number;
      free (other);
    }
  return numbered (path, vacant);
}

static bool
open_output (struct outputs *outputs, struct output *output, int input_fd)
{
  struct destination *destination = &output->destination;
  const char *path = output->option->path;
  char *dated = outputs->dated ? dated_path (path, 0) : NULL;
  output->format = output->option->format;
  output->open = destination_open (
      destination, dated ?: path,
      dated != NULL || output->format->write != NULL, input_fd);
  if (dated != NULL)
    destination->name = path;
  if (output->open && dated != NULL && destination->target == NULL)
    {
      error (0, 0, _("%s: --rotate needs a directory to make files in"), path);
      destination->name = dated;
      destination_discard (destination);
      destination_close (destination);
      output->open = false;
    }
  free (dated);
  if (output->open && destination->terminal && output->format->binary)
    output->format = format_named ("report");
  return output->open;
}

static void
close_output (struct outputs *outputs, struct output *output)
{
  if (output->writer != NULL)
    output->writer->finish (output->writer);
  output->writer = NULL;
  if (output->open)
    {
      outputs->failed |= !destination_close (&output->destination);
      outputs->lost |= output->destination.lost;
    }
  output->open = false;
}

static void
abandon (struct outputs *outputs)
{
  outputs_discard (outputs);
  for (size_t i = 0; i < outputs->count; i++)
    close_output (outputs, &outputs->at[i]);
}

/* Returns false after a message if one of the outputs is the base in FD.  */
static bool
spares_base (const struct options *options, int fd)
{
  struct stat base, other;
  for (size_t i = 0; i < options->n_outputs; i++)
    if (fstat (fd, &base) == 0 && stat (options->paths[i], &other) == 0
	&& S_ISREG (base.st_mode) && base.st_dev == other.st_dev
	&& base.st_ino == other.st_ino)
      {
	error (0, 0, _("%s: the output would overwrite the base"),
	       options->paths[i]);
	return false;
      }
  return true;
}

bool
outputs_open (struct outputs *outputs, int input_fd)
{
  const struct options *options = outputs->options;
  if (outputs->kept != NULL)
    return spares_base (options, input_fd);
  if (outputs->at == NULL)
    outputs->at = xcalloc (options->n_outputs, sizeof *outputs->at);
  outputs->count = options->n_outputs;
  outputs->dated |= options->rotating;
  for (size_t i = 0; i < outputs->count; i++)
    {
      outputs->at[i].option = &options->outputs[i];
      if (!open_output (outputs, &outputs->at[i], input_fd))
	{
	  abandon (outputs);
	  outputs->failed = true;
	  return false;
	}
    }
  return true;
}

bool
outputs_do_without_samples (struct outputs *outputs)
{
  for (size_t i = 0; i < outputs->count; i++)
    {
      struct output *output = &outputs->at[i];
      if (output->option->by_default)
	output->format = format_named ("report");
      if (output->format->write == NULL)
	{
	  error (0, 0,
		 _("the format %s needs a recording, and cannot be made from "
		   "a pprof file"),
		 output->format->name);
	  return false;
	}
    }
  return true;
}

bool
outputs_need_profile (const struct outputs *outputs,
		      enum profile_detail *detail)
{
  const struct options *options = outputs->options;
  bool needed = false;
  *detail = DETAIL_FUNCTIONS;
  for (size_t i = 0; i < options->n_outputs; i++)
    {
      const struct format *format = options->outputs[i].format;
      if (outputs->kept == NULL)
	format = outputs->at[i].format;
      needed |= format->write != NULL;
      *detail = MAX (*detail, format->detail);
    }
  return needed;
}

bool
outputs_can_rotate (const struct outputs *outputs)
{
  /* Without --rotate, only names that are meant for it.  */
  for (size_t i = 0; i < outputs->count && !outputs->dated; i++)
    if (outputs->at[i].destination.target == NULL
	|| strchr (outputs->at[i].option->path, '%') == NULL)
      return false;
  return outputs->count != 0;
}

bool
outputs_allow_progress (const struct outputs *outputs)
{
  for (size_t i = 0; i < outputs->count; i++)
    if (outputs->at[i].destination.terminal
	&& outputs->at[i].format->write == NULL)
      return false;
  return isatty (STDERR_FILENO) && outputs->options->unwind.verbosity == 0;
}

bool
outputs_own_stdout (const struct outputs *outputs)
{
  for (size_t i = 0; i < outputs->count; i++)
    if (strcmp (outputs->at[i].option->path, "-") == 0)
      return !outputs->at[i].destination.terminal;
  return false;
}

void
outputs_start (struct outputs *outputs, struct writer_setup *setup)
{
  for (size_t i = 0; i < outputs->count; i++)
    {
      struct output *output = &outputs->at[i];
      setup->out = output->destination.stream;
      if (output->format->new_writer != NULL)
	output->writer = output->format->new_writer (setup);
    }
}

bool
outputs_sound (const struct outputs *outputs, bool flush)
{
  /* A reader that has left one pipe is no reason to give up the others.  */
  for (size_t i = 0; i < outputs->count && flush; i++)
    if (outputs->at[i].open)
      fflush (outputs->at[i].destination.stream);
  for (size_t i = 0; i < outputs->count; i++)
    if (outputs->at[i].open && !outputs->at[i].destination.lost)
      return true;
  return outputs->kept != NULL;
}

/* Give PROFILE and BASE the same kind of weight, if there is one.  */
static bool
make_comparable (struct profile *profile, struct profile *base)
{
  const struct profile_event *a = &profile->event, *b = &base->event;
  bool empty = profile->total.samples == 0 || base->total.samples == 0;
  bool times = a->timelike && b->timelike;
  /* "cycles:u" counts what "cycles" does.  */
  size_t length = strcspn (a->name, ":/");
  bool same = ((times && a->nanoseconds && b->nanoseconds)
	       || (strcspn (b->name, ":/") == length
		   && strncmp (a->name, b->name, length) == 0));
  if (!empty && (a->wall != b->wall || !(same || times)))
    {
      error (0, 0, _("cannot compare %s with %s, so the base is left out"),
	     a->name, b->name);
      return false;
    }
  if (!empty && !same)
    profile->weight = WEIGHT_SAMPLES;
  base->weight = profile->weight;
  return true;
}

void
outputs_finish (struct outputs *outputs, struct profile *profile, int64_t date)
{
  if (outputs->kept != NULL)
    {
      *outputs->kept = profile;
      return;
    }

  struct profile *base = outputs->base;
  if (base != NULL && !make_comparable (profile, base))
    {
      base = NULL;
      outputs->failed = true;
    }
  for (size_t i = 0; i < outputs->count; i++)
    {
      struct output *output = &outputs->at[i];
      struct destination *destination = &output->destination;
      if (output->open && output->format->write != NULL)
	{
	  profile->sources = outputs->options->sources;
	  output->format->write (destination->stream, profile, base);
	}
      if (output->open && outputs->dated)
	destination_rename (destination,
			    dated_path (output->option->path, date));
      close_output (outputs, output);
    }
  profile_free (profile);
}

void
outputs_discard (struct outputs *outputs)
{
  for (size_t i = 0; i < outputs->count; i++)
    if (outputs->at[i].open)
      destination_discard (&outputs->at[i].destination);
}

void
outputs_free (struct outputs *outputs)
{
  abandon (outputs);
  free (outputs->at);
}
