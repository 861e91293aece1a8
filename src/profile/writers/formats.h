/* The table of output formats.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_FORMATS_H
#define PROFILE_FORMATS_H 1

#include "writers.h"

struct format
{
  const char *name;
  const char *endings; /* Of the file names that imply it, with spaces.  */
  /* It has one of these, and with the first is written as samples come.  */
  struct writer *(*new_writer) (const struct writer_setup *setup);
  profile_writer *write;
  enum profile_detail detail; /* What WRITE needs.  */
  bool compares;	      /* WRITE takes a base.  */
  bool binary;
  bool all_events; /* It names each sample's counter.  */
};

/* Return the format called NAME, or NULL.  */
const struct format *format_named (const char *name);

/* Return the format that the output file PATH implies, or NULL.  If its name
   promises one that we lack, store in *ADVICE what to do instead.  */
const struct format *format_for_path (const char *path, const char **advice);

/* Return where the ending of PATH starts, which may be at its end.  */
const char *format_ending (const char *path);

#endif /* formats.h */
