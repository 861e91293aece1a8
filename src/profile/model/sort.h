/* Putting a profile's entries in the order of their stacks.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SORT_H
#define PROFILE_SORT_H 1

#include "profile.h"

struct row
{
  const struct profile_entry *entry;
  const struct profile_stack *stack;
  /* Of its thread and then its frames, outermost first, so many rank as those
     of the row before it.  */
  size_t common;
};

/* Return a malloc'd array with a row for each entry, sorted from the outermost
   frame inward, a stack before those that extend it, and then by state.
   FUNCTION_RANK has the rank of each function.  THREAD_RANK, unless NULL, has
   that of each thread, which then decides first.  */
struct row *sort_entries (const struct profile *profile,
			  const uint32_t *thread_rank,
			  const uint32_t *function_rank);

/* Return whether ROW, which is not the first, ranks just as the one before. */
static inline bool
row_repeats (const struct row *row)
{
  return (row->stack->depth == row[-1].stack->depth
	  && row->common > row->stack->depth
	  && row->entry->state == row[-1].entry->state);
}

/* Return a malloc'd array of the alphabetical rank of each of the COUNT
   STRINGS.  Equal strings have the same rank.  */
uint32_t *rank_strings (const char *const *strings, size_t count);

#endif /* sort.h */
