/* eu-stacktrace's command line.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_OPTIONS_H
#define PROFILE_OPTIONS_H 1

#include "../live/options.h"
#include "../source/open.h"
#include "../unwind/options.h"
#include "../writers/formats.h"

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
  enum weight weight;
  enum mode mode;
  bool stitch_given;
  struct unwind_options unwind;
  struct live_options live;
};

/* Fill in OPTIONS, or exit with a message.  */
void options_parse (struct options *options, int argc, char **argv);

void options_free (struct options *options);

#endif /* options.h */
