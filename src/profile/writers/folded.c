/* Folded stacks, one to a line: "COMM;root;...;leaf COUNT".
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include "../model/tally.h"
#include "writers.h"

/* How the threads, or the functions, are written.  */
struct labels
{
  size_t count;
  char **text;
  size_t *length;
  uint32_t *rank;
};

struct line
{
  char *text;
  size_t length, room;
};

static void
labels_init (struct labels *labels, size_t count)
{
  labels->count = count;
  labels->text = xcalloc (count + 1, sizeof *labels->text);
  labels->length = xcalloc (count + 1, sizeof *labels->length);
}

/* The format cannot quote its separator, so that becomes a colon.  */
static void
labels_set (struct labels *labels, size_t i, const char *name,
	    const char *suffix)
{
  labels->length[i] = strlen (name) + strlen (suffix);
  char *text = labels->text[i] = xmalloc (labels->length[i] + 1);
  stpcpy (stpcpy (text, name), suffix);
  while ((text = strchr (text, ';')) != NULL)
    *text = ':';
}

static void
labels_rank (struct labels *labels)
{
  labels->rank
      = rank_strings ((const char *const *) labels->text, labels->count);
}

static void
labels_free (struct labels *labels)
{
  for (size_t i = 0; i < labels->count; i++)
    free (labels->text[i]);
  free (labels->text);
  free (labels->length);
  free (labels->rank);
}

/* Append label I and a separator to LINE.  */
static void
append (struct line *line, const struct labels *labels, uint32_t i)
{
  size_t length = labels->length[i];
  if (length >= line->room - line->length)
    {
      line->room = 2 * line->room + length + 1;
      line->text = xrealloc (line->text, line->room);
    }
  memcpy (line->text + line->length, labels->text[i], length);
  line->length += length;
  line->text[line->length++] = ';';
}

static void
write_line (FILE *out, struct line *line, uint64_t count)
{
  /* A line that ends in two numbers would be read as a difference of two
     profiles.  */
  char *end = line->text + line->length - 1;
  char *number = end;
  while (number > line->text && strchr ("0123456789.", number[-1]) != NULL)
    number--;
  if (number > line->text && number < end && number[-1] == ' ')
    number[-1] = '_';

  fwrite (line->text, 1, line->length - 1, out);
  fprintf (out, " %" PRIu64 "\n", count);
  line->length = 0;
}

static void
write_folded (struct tally *tally, FILE *out)
{
  const struct names *names = &tally->names;
  /* This format shows no files.  */
  names->setup->gaps->merged_files = false;
  struct labels threads, functions;
  labels_init (&threads, tally->threads.count);
  for (size_t i = 0; i < threads.count; i++)
    labels_set (&threads, i, names_text (names, tally_thread (tally, i)->comm),
		"");
  labels_rank (&threads);

  labels_init (&functions, names->functions.count);
  for (size_t i = 0; i < functions.count; i++)
    {
      const struct function *function = names_function (names, i);
      labels_set (&functions, i, names_text (names, function->name),
		  function_suffix (function));
    }
  labels_rank (&functions);

  struct tally_row *rows = tally_sort (tally, threads.rank, functions.rank);
  const struct tally_row *end = rows + tally->stacks.count;
  struct line line = { 0 };
  /* Readers of this format take a count of nanoseconds or cycles for one of
     samples.  */
  bool by_samples = tally->timelike && names->setup->weight == WEIGHT_DEFAULT;
  uint64_t count = 0;
  for (const struct tally_row *row = rows; row < end; row++)
    {
      /* Functions of one name in different files make one line.  */
      const struct tally_row *next = row + 1;
      count += by_samples ? row->sum->samples : tally_weight (tally, row->sum);
      if (next < end && next->depth == row->depth && next->common > row->depth)
	continue;

      append (&line, &threads, row->key->thread);
      for (size_t i = row->depth; i-- > 0;)
	append (&line, &functions, row->key->frames[i]);
      write_line (out, &line, count);
      count = 0;
    }

  free (line.text);
  free (rows);
  labels_free (&threads);
  labels_free (&functions);
}

struct writer *
folded_writer_new (const struct writer_setup *setup)
{
  return tally_writer_new (setup, TALLY_FUNCTIONS, write_folded);
}
