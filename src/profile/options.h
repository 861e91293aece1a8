/* eu-stacktrace's command line.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_OPTIONS_H
#define PROFILE_OPTIONS_H 1

#include "input/reader.h"
#include "live/options.h"
#include "output/formats.h"
#include "unwind/filter.h"

enum mode
{
  MODE_NAIVE,	 /* Unwind.  */
  MODE_PASSTHRU, /* Copy a Sysprof stream as it is.  */
  MODE_NONE,	 /* Read the input and drop its events.  */
};

struct options
{
  const char *input; /* NULL or "-" for standard input.  */
  const char *output;
  enum input_format input_format;
  const struct format *format;
  enum mode mode;
  int verbosity; /* 1 for a line on each sample, 2 on each frame.  */
  bool inlines;
  bool stitch;
  bool stitch_given;
  size_t max_frames;
  const char *sysroot;
  const char *search_path;
  struct filter filter;
  struct live_options live;
};

/* Fill in OPTIONS, or exit with a message.  */
void options_parse (struct options *options, int argc, char **argv);

void options_free (struct options *options);

#endif /* options.h */
