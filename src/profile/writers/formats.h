/* The table of output formats.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_FORMATS_H
#define PROFILE_FORMATS_H 1

#include "../common/writer.h"

struct format
{
  const char *name;
  const char *endings; /* Of the file names that imply it, with spaces.  */
  struct writer *(*new_writer) (const struct writer_setup *setup);
  bool binary;
  bool streaming;  /* It is written as samples come, not at the end.  */
  bool all_events; /* It names each sample's counter.  */
};

/* Return the format called NAME, or NULL.  */
const struct format *format_named (const char *name);

/* Return the format that the output file PATH implies.  If its name promises
   one that we lack, return NULL and store in *ADVICE what to do instead.  */
const struct format *format_for_path (const char *path, const char **advice);

#endif /* formats.h */
