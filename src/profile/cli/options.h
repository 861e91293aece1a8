/* eu-stacktrace's command line.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_OPTIONS_H
#define PROFILE_OPTIONS_H 1

#include "../live/options.h"
#include "../source/open.h"
#include "../unwind/options.h"
#include "../writers/formats.h"
#include "time-range.h"

enum mode
{
  MODE_NAIVE,	 /* Unwind.  */
  MODE_PASSTHRU, /* Copy a Sysprof stream as it is.  */
  MODE_NONE,	 /* Read the input and drop its events.  */
};

struct output_option
{
  const char *path;
  const struct format *format;
  bool by_default; /* Neither its ending nor an option has named that.  */
};

struct options
{
  const char *input; /* NULL or "-" for standard input.  */
  const char *base;  /* Likewise for --diff, but NULL without that.  */
  enum input_format input_format;
  bool wants_pprof; /* That is the input's format instead.  */

  /* There is at least one.  PATHS has theirs, and then NULL.  */
  struct output_option *outputs;
  const char **paths;
  size_t n_outputs;
  const struct format *format; /* Of --output-format, or NULL.  */
  bool rotating;
  uint64_t interval; /* If so, in nanoseconds, or 0 for none.  */

  struct time_range time;
  enum weight weight;
  const char *sources; /* As in struct profile.  */
  enum mode mode;
  bool stitch_given;
  bool no_lines;
  struct unwind_options unwind;
  struct live_options live;
};

/* Fill in OPTIONS, or exit with a message.  */
void options_parse (struct options *options, int argc, char **argv);

void options_free (struct options *options);

#endif /* options.h */
