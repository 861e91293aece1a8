/* Putting a profile's entries in the order of their stacks.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "sort.h"

/* Stacks have long runs of callers in common, which qsort would compare over
   and over.  This merge sort keeps with each row how much it shares with the
   one before it.  Mostly that alone tells which of two rows is first.  */

struct ranks
{
  const uint32_t *thread, *frame;
};

/* Return whether A sorts before B or with it, and raise *COMMON, which they
   are known to share, to all that they do.  */
static bool
goes_first (const struct row *a, const struct row *b,
	    const struct ranks *ranks, size_t *common)
{
  if (*common == 0)
    {
      const uint32_t *rank = ranks->thread;
      if (rank != NULL && rank[a->entry->thread] != rank[b->entry->thread])
	return rank[a->entry->thread] < rank[b->entry->thread];
      *common = 1;
    }

  size_t a_depth = a->stack->depth, b_depth = b->stack->depth;
  for (; *common <= a_depth && *common <= b_depth; ++*common)
    {
      uint32_t x = stack_frame (a->stack, a_depth - *common);
      uint32_t y = stack_frame (b->stack, b_depth - *common);
      if (x != y && ranks->frame[x] != ranks->frame[y])
	return ranks->frame[x] < ranks->frame[y];
    }
  return (a_depth != b_depth ? a_depth < b_depth
			     : a->entry->state <= b->entry->state);
}

/* Merge [A, MIDDLE) and [MIDDLE, END) into TO.  The COMMON of the row at the
   head of each is kept against the row that went out last.  */
static void
merge (struct row *a, struct row *middle, struct row *end, struct row *to,
       const struct ranks *ranks)
{
  struct row *b = middle;
  while (a < middle && b < end)
    {
      bool take_a = a->common > b->common;
      if (a->common == b->common)
	{
	  size_t common = a->common;
	  take_a = goes_first (a, b, ranks, &common);
	  (take_a ? b : a)->common = common;
	}
      *to++ = take_a ? *a++ : *b++;
    }
  to = mempcpy (to, a, (middle - a) * sizeof *a);
  memcpy (to, b, (end - b) * sizeof *b);
}

/* Sort the COUNT rows that both FROM and TO have into TO.  Going depth first
   keeps the stacks that are being compared in the CPU's cache.  */
static void
sort_rows (struct row *from, struct row *to, size_t count,
	   const struct ranks *ranks)
{
  if (count < 2)
    return;
  size_t half = count / 2;
  sort_rows (to, from, half, ranks);
  sort_rows (to + half, from + half, count - half, ranks);
  merge (from, from + half, from + count, to, ranks);
}

struct row *
sort_entries (const struct profile *profile, const uint32_t *thread_rank,
	      const uint32_t *function_rank)
{
  uint32_t *frame_rank = xcalloc (profile->n_frames + 1, sizeof *frame_rank);
  for (size_t i = 0; i < profile->n_frames; i++)
    frame_rank[i] = function_rank[profile->frames[i].function];
  const struct ranks ranks = { thread_rank, frame_rank };

  size_t count = profile->n_entries;
  struct row *rows = xcalloc (count + 1, sizeof *rows);
  struct row *spare = xcalloc (count + 1, sizeof *rows);
  for (size_t i = 0; i < count; i++)
    {
      rows[i].entry = &profile->entries[i];
      rows[i].stack = &profile->stacks[rows[i].entry->stack];
    }

  sort_rows (memcpy (spare, rows, count * sizeof *rows), rows, count, &ranks);
  free (spare);
  free (frame_rank);
  return rows;
}

static int
compare_strings (const void *left, const void *right, void *arg)
{
  const char *const *strings = arg;
  return strcmp (strings[*(const uint32_t *) left],
		 strings[*(const uint32_t *) right]);
}

uint32_t *
rank_strings (const char *const *strings, size_t count)
{
  uint32_t *sorted = xcalloc (count + 1, sizeof *sorted);
  for (size_t i = 0; i < count; i++)
    sorted[i] = i;
  qsort_r (sorted, count, sizeof *sorted, compare_strings, (void *) strings);

  uint32_t *rank = xcalloc (count + 1, sizeof *rank);
  for (size_t i = 1; i < count; i++)
    rank[sorted[i]]
	= (rank[sorted[i - 1]]
	   + (strcmp (strings[sorted[i - 1]], strings[sorted[i]]) != 0));
  free (sorted);
  return rank;
}
