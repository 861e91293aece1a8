/* All the files that a run writes.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_OUTPUTS_H
#define PROFILE_OUTPUTS_H 1

#include "../writers/destination.h"
#include "options.h"

struct output
{
  const struct output_option *option;
  const struct format *format;
  struct destination destination;
  bool open;
  struct writer *writer; /* For a format that streams, during a run.  */
};

/* It starts zeroed, but for the first three members.  */
struct outputs
{
  const struct options *options;
  struct profile *base; /* To compare with, or NULL.  */
  /* If set, there are no files, and the profile is stored here.  */
  struct profile **kept;

  struct output *at;
  size_t count;
  bool dated;  /* The files are named when they are finished.  */
  bool failed; /* One is not where it was wanted...  */
  bool lost;   /* ...or is nowhere to be had.  */
};

/* Open them, unless one is the file that INPUT_FD reads.  Returns false after
   a message, with none left open.  */
bool outputs_open (struct outputs *outputs, int input_fd);

/* There will be a profile but no samples.  Returns false after a message if a
   format needs those.  */
bool outputs_do_without_samples (struct outputs *outputs);

/* Return whether they need a profile, and if so store its *DETAIL.  */
bool outputs_need_profile (const struct outputs *outputs,
			   enum profile_detail *detail);

/* Return whether there can be another set of files after this one.  */
bool outputs_can_rotate (const struct outputs *outputs);

/* Return whether there is a terminal for messages, with nothing else of ours
   going to it during the run.  */
bool outputs_allow_progress (const struct outputs *outputs);

/* Return whether standard output is among them, and is no terminal.  */
bool outputs_own_stdout (const struct outputs *outputs);

/* Make the writers of the formats that stream.  */
void outputs_start (struct outputs *outputs, struct writer_setup *setup);

/* Return whether all that was written so far has gone well, after trying to
   FLUSH it.  */
bool outputs_sound (const struct outputs *outputs, bool flush);

/* Write PROFILE, which they take over and which is NULL unless they need it,
   and close the files.  DATE is when they start, or 0.  */
void outputs_finish (struct outputs *outputs, struct profile *profile,
		     int64_t date);

/* Drop what is not yet written, and all that comes later.  */
void outputs_discard (struct outputs *outputs);

/* Discard what is still open.  */
void outputs_free (struct outputs *outputs);

#endif /* outputs.h */
