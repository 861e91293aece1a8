/* What the sources that read a file or pipe have in common.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_READER_H
#define PROFILE_READER_H 1

#include "../common/source.h"
#include "../order/window.h"
#include "scratch.h"

enum input_format
{
  INPUT_DETECT,
  INPUT_SYSPROF,
  INPUT_PERF,
};

struct reader_options
{
  enum input_format format;
  bool progress; /* Show a progress bar for a long file.  */
  bool verbatim; /* Deliver Sysprof's frames as they are, in their order.  */
  bool quiet;	 /* Do not say what is wrong with the input.  */

  /* The directory whose file "data" is the input, or NULL.  Other files that
     are read from there must not be among the null-terminated OUTPUTS.  */
  const char *directory;
  const char *const *outputs;
};

/* Each format's state starts with this.  */
struct reader
{
  struct source source;
  struct input input;
  struct window window;
  struct sink *sink;
  uint64_t records; /* How many were of use.  */
  bool was_current;
  struct scratch scratch;
};

/* Start the zeroed READER on INPUT, which it takes over.  */
void reader_init (struct reader *reader, struct input *input,
		  void (*deliver) (void *reader, const unsigned char *record,
				   size_t size, uint32_t tag));

/* Do what all formats do at a tick of their input.  ARG is the reader.  */
bool reader_tick (void *arg, bool waiting);

/* Return a time since the epoch that no record read so far is later than.  */
int64_t reader_time_bound (const struct reader *reader);

/* Deliver all that is held, and return the exit status.  */
int reader_finish (struct reader *reader);

#endif /* reader.h */
