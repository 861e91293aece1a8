/* What the parts of a report share: weights by name, and how they are shown.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_HEAT_H
#define PROFILE_HEAT_H 1

#include <stdio.h>
#include "../../model/profile.h"

/* The weight of a function, or of anything else that has a name.  */
struct heat
{
  uint32_t id;
  const char *name;
  uint64_t self;
  uint64_t total;
  size_t last_entry; /* Plus 1.  Recursion must not count a stack twice.  */
};

/* For qsort, the hottest first.  */
int by_total (const void *left, const void *right);
int by_self (const void *left, const void *right);

/* Return a malloc'd array with no weight yet for each function.  */
struct heat *cold_functions (const struct profile *profile);

/* Return the weight of ENTRY, or 0 if its thread was not running.  */
static inline uint64_t
running_weight (const struct profile *profile,
		const struct profile_entry *entry)
{
  return (entry->state == THREAD_RUNNING
	      ? profile_weight (profile, &entry->sum)
	      : 0);
}

static inline double
percent (uint64_t part, uint64_t whole)
{
  return whole != 0 ? 100.0 * (double) part / (double) whole : 0;
}

/* Print NANOSECONDS in seconds, in a column that is 10 wide.  */
void print_seconds (FILE *out, uint64_t nanoseconds);

/* Print TEXT, without its middle if it is long.  */
void print_brief (FILE *out, const char *text);

/* End the line with FUNCTION and its file.  */
void print_function (FILE *out, const struct profile_function *function);

#endif /* heat.h */
