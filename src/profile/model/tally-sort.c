/* Putting the counted stacks in order.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "tally.h"

/* Stacks have long runs of callers in common, which qsort would compare over
   and over.  This merge sort keeps with each row how much it shares with the
   one before it.  Mostly that alone tells which of two rows is first.  */

struct ranks
{
  const uint32_t *thread, *function;
};

/* Return whether A sorts before B or with it, and raise *COMMON, which they
   are known to share, to all that they do.  */
static bool
goes_first (const struct tally_row *a, const struct tally_row *b,
	    const struct ranks *ranks, size_t *common)
{
  if (*common == 0)
    {
      const uint32_t *rank = ranks->thread;
      if (rank != NULL && rank[a->key->thread] != rank[b->key->thread])
	return rank[a->key->thread] < rank[b->key->thread];
      *common = 1;
    }

  for (; *common <= a->depth && *common <= b->depth; ++*common)
    {
      uint32_t x = a->key->frames[a->depth - *common];
      uint32_t y = b->key->frames[b->depth - *common];
      if (x != y && ranks->function[x] != ranks->function[y])
	return ranks->function[x] < ranks->function[y];
    }
  return a->depth <= b->depth;
}

/* Merge [A, MIDDLE) and [MIDDLE, END) into TO.  The COMMON of the row at the
   head of each is kept against the row that went out last.  */
static void
merge (struct tally_row *a, struct tally_row *middle, struct tally_row *end,
       struct tally_row *to, const struct ranks *ranks)
{
  struct tally_row *b = middle;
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

struct tally_row *
tally_sort (const struct tally *tally, const uint32_t *thread_rank,
	    const uint32_t *function_rank)
{
  const struct ranks ranks = { thread_rank, function_rank };
  size_t count = tally->stacks.count;
  struct tally_row *rows = xcalloc (count + 1, sizeof *rows);
  struct tally_row *spare = xcalloc (count + 1, sizeof *rows);
  for (size_t i = 0; i < count; i++)
    rows[i] = tally_row (tally, i);

  for (size_t run = 1; run < count; run *= 2)
    {
      struct tally_row *merged = spare;
      for (size_t i = 0; i < count; i += 2 * run)
	merge (rows + i, rows + MIN (i + run, count),
	       rows + MIN (i + 2 * run, count), merged + i, &ranks);
      spare = rows;
      rows = merged;
    }
  free (spare);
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
