/* What the user can choose about unwinding.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_UNWIND_OPTIONS_H
#define PROFILE_UNWIND_OPTIONS_H 1

#include "filter.h"

struct unwind_options
{
  bool drop_events; /* Only read the input.  */
  int verbosity;    /* 1 for a line on each sample, 2 on each frame.  */
  bool inlines;
  bool stitch;
  bool wall;
  size_t max_frames;
  const char *sysroot;
  const char *search_path;
  struct filter filter;
};

#endif /* options.h */
