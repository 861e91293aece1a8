/* The files beside "data" in a directory from perf record --threads.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PERF_PARTS_H
#define PROFILE_PERF_PARTS_H 1

#include "perf-stream.h"

/* The records of one ring, with no header.  */
struct perf_part
{
  char *path;
  struct input input;
  struct perf_stream stream;
};

/* It starts as zero.  */
struct perf_parts
{
  struct perf_part *at;
  size_t count;
};

/* Open the parts in DIRECTORY, none of which may be among OUTPUTS.  Returns
   false after a message.  PARTS has to be freed even then.  */
bool perf_parts_open (struct perf_parts *parts, const char *directory,
		      const char *const *outputs, bool swap);

void perf_parts_free (struct perf_parts *parts);

#endif /* perf-parts.h */
