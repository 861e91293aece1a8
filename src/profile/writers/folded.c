/* Folded stacks, one to a line: "COMM;root;...;leaf COUNT".  A comparison has
   the count of its base before that.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <system.h>
#include <libeu.h>
#include "../model/sort.h"
#include "writers.h"

/* How the threads and functions of both profiles are written.  */
struct labels
{
  size_t count;
  char **text;
  size_t *length;
  uint32_t *rank;
};

/* A profile, and how far it has been written.  */
struct side
{
  const struct profile *profile;
  size_t threads, functions; /* Where their labels start.  */
  struct row *rows, *next, *end;
};

struct line
{
  char *text;
  size_t length, room;
  struct ids starts; /* Where in TEXT each label begins.  */
};

/* The format cannot quote its separator, so that becomes a colon.  */
static void
add_label (struct labels *labels, const char *name, const char *suffix)
{
  size_t length = strlen (name) + strlen (suffix);
  char *text = xmalloc (length + 1);
  stpcpy (stpcpy (text, name), suffix);
  labels->length[labels->count] = length;
  labels->text[labels->count++] = text;
  while ((text = strchr (text, ';')) != NULL)
    *text = ':';
}

static void
add_labels (struct labels *labels, struct side *side)
{
  const struct profile *profile = side->profile;
  side->threads = labels->count;
  for (size_t i = 0; i < profile->n_threads; i++)
    add_label (labels, profile->threads[i].name, "");
  side->functions = labels->count;
  for (size_t i = 0; i < profile->n_functions; i++)
    add_label (labels, profile->functions[i].plain_name,
	       function_suffix (&profile->functions[i]));
}

static void
free_labels (struct labels *labels)
{
  for (size_t i = 0; i < labels->count; i++)
    free (labels->text[i]);
  free (labels->text);
  free (labels->length);
  free (labels->rank);
}

static void
sort_side (struct side *side, const struct labels *labels)
{
  side->rows = side->next
      = sort_entries (side->profile, labels->rank + side->threads,
		      labels->rank + side->functions);
  side->end = side->rows + side->profile->n_entries;
}

/* Return the label at POSITION in the next line of SIDE, from 0.  */
static size_t
label_at (const struct side *side, size_t position)
{
  const struct profile_stack *stack = side->next->stack;
  if (position == 0)
    return side->threads + side->next->entry->thread;
  return (side->functions
	  + stack_function (side->profile, stack, stack->depth - position));
}

/* Compare the next lines of A and B, as sort_entries would.  */
static int
compare_lines (const struct side *a, const struct side *b,
	       const uint32_t *rank)
{
  if (a->next == a->end || b->next == b->end)
    return a->next == a->end ? 1 : -1;
  uint32_t a_depth = a->next->stack->depth, b_depth = b->next->stack->depth;
  for (size_t i = 0; i <= MIN (a_depth, b_depth); i++)
    if (rank[label_at (a, i)] != rank[label_at (b, i)])
      return rank[label_at (a, i)] < rank[label_at (b, i)] ? -1 : 1;
  if (a_depth != b_depth)
    return a_depth < b_depth ? -1 : 1;
  return (int) a->next->entry->state - (int) b->next->entry->state;
}

/* Step over the next line of SIDE, and return its count.  */
static uint64_t
take_count (struct side *side)
{
  /* Readers of this format take a count of nanoseconds or cycles for one of
     samples.  */
  const struct profile *profile = side->profile;
  bool by_samples
      = profile->event.timelike && profile->weight == WEIGHT_DEFAULT;
  uint64_t count = 0;
  do
    {
      const struct profile_sum *sum = &side->next++->entry->sum;
      count += by_samples ? sum->samples : profile_weight (profile, sum);
    }
  while (side->next < side->end && row_repeats (side->next));
  return profile->event.wall ? (count + 500) / 1000 : count;
}

/* Append TEXT and a separator to LINE.  */
static void
append (struct line *line, const char *text, size_t length)
{
  if (length >= line->room - line->length)
    {
      line->room = 2 * line->room + length + 1;
      line->text = xrealloc (line->text, line->room);
    }
  memcpy (line->text + line->length, text, length);
  line->length += length;
  line->text[line->length++] = ';';
}

/* Make LINE the next one of SIDE, up to its count.  It has the first COMMON
   labels already.  */
static void
make_line (struct line *line, const struct side *side,
	   const struct labels *labels, size_t common)
{
  /* The last label may have been altered.  */
  size_t kept
      = MIN (common + 1, line->starts.count) - (line->starts.count > 0);
  line->length = kept > 0 ? line->starts.at[kept] : 0;
  line->starts.count = kept;
  for (size_t i = kept; i <= side->next->stack->depth; i++)
    {
      size_t label = label_at (side, i);
      ids_push (&line->starts, line->length);
      append (line, labels->text[label], labels->length[label]);
    }
  enum thread_state state = side->next->entry->state;
  if (state != THREAD_RUNNING)
    append (line, state_frame (state), strlen (state_frame (state)));

  /* A line that ends in two numbers would be read as a difference of two
     profiles.  */
  char *end = line->text + --line->length;
  char *number = end;
  while (number > line->text && strchr ("0123456789.", number[-1]) != NULL)
    number--;
  if (number > line->text && number < end && number[-1] == ' ')
    number[-1] = '_';
}

void
folded_write (FILE *out, const struct profile *profile,
	      const struct profile *base)
{
  static const struct profile nothing;
  struct side old = { .profile = base ?: &nothing };
  struct side new = { .profile = profile };
  size_t count = (old.profile->n_threads + old.profile->n_functions
		  + profile->n_threads + profile->n_functions);
  struct labels labels = { .text = xcalloc (count + 1, sizeof (char *)),
			   .length = xcalloc (count + 1, sizeof (size_t)) };
  add_labels (&labels, &old);
  add_labels (&labels, &new);
  labels.rank = rank_strings ((const char *const *) labels.text, labels.count);
  sort_side (&old, &labels);
  sort_side (&new, &labels);

  struct line line = { 0 };
  while (old.next < old.end || new.next < new.end)
    {
      int order = compare_lines (&old, &new, labels.rank);
      make_line (&line, order < 0 ? &old : &new, &labels,
		 base == NULL ? new.next->common : 0);
      uint64_t before = order <= 0 ? take_count (&old) : 0;
      uint64_t after = order >= 0 ? take_count (&new) : 0;
      if (before == 0 && after == 0)
	continue;
      fwrite (line.text, 1, line.length, out);
      if (base != NULL)
	fprintf (out, " %" PRIu64, before);
      fprintf (out, " %" PRIu64 "\n", after);
    }

  free (line.text);
  free (line.starts.at);
  free (old.rows);
  free (new.rows);
  free_labels (&labels);
}
