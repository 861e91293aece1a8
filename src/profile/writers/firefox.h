/* What the parts of the Firefox Profiler's writer share.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_FIREFOX_H
#define PROFILE_FIREFOX_H 1

#include <inttypes.h>
#include <stdio.h>
#include "call-tree.h"

#define FIREFOX_NULL INT64_MIN
#define MILLISECOND 1000000

/* Write a member of a table: an array with VALUE in row I.  */
#define FIREFOX_COLUMN(out, rows, name, value)                                \
 do                                                                           \
  {                                                                           \
   fprintf (out, ",\n\"%s\":[", name);                                        \
   for (size_t i = 0; i < (rows); i++)                                        \
    firefox_number (out, i > 0 ? "," : "", value);                            \
   putc (']', out);                                                           \
  }                                                                           \
 while (0)

static inline void
firefox_number (FILE *out, const char *before, int64_t value)
{
  if (value == FIREFOX_NULL)
    fprintf (out, "%snull", before);
  else
    fprintf (out, "%s%" PRId64, before, value);
}

/* Write a member of a table that has the same JSON in each row.  */
static inline void
firefox_constant (FILE *out, size_t rows, const char *name, const char *json)
{
  fprintf (out, ",\n\"%s\":[", name);
  for (size_t i = 0; i < rows; i++)
    fprintf (out, i > 0 ? ",%s" : "%s", json);
  putc (']', out);
}

/* Write NANOSECONDS as milliseconds.  */
static inline void
firefox_time (FILE *out, const char *before, uint64_t nanoseconds)
{
  fprintf (out, "%s%" PRIu64, before, nanoseconds / MILLISECOND);
  if (nanoseconds % MILLISECOND != 0)
    fprintf (out, ".%06" PRIu64, nanoseconds % MILLISECOND);
}

/* Return the usual time between samples.  */
static inline uint64_t
firefox_interval (const struct profile *profile)
{
  return (profile->event.nanoseconds && profile->event.period != 0
	      ? profile->event.period
	      : MILLISECOND);
}

/* Return the row of the stack table for NODE.  */
static inline int64_t
firefox_stack (uint32_t node)
{
  return node != 0 ? node - 1 : FIREFOX_NULL;
}

/* Write the member "threads".  PATHS has the path of each entry in TREE.  */
void firefox_write_threads (FILE *out, const struct profile *profile,
			    const struct call_tree *tree,
			    const uint32_t *paths);

#endif /* firefox.h */
