/* A flame graph in one HTML file.  page/model.js describes the data.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <libeu.h>
#include "../model/tally.h"
#include "writers.h"

/* Defines PAGE_HEAD and PAGE_TAIL, made from the files in page/.  */
#include "profile/writers/page.h"

/* A text has no control characters.  Without a '<', nothing in it can end
   the script element.  */
static void
put_text (FILE *out, const struct names *names, uint32_t text)
{
  putc_unlocked ('"', out);
  for (const char *c = names_text (names, text); *c != '\0'; c++)
    if (*c == '<')
      fputs_unlocked ("\\u003c", out);
    else
      {
	if (*c == '"' || *c == '\\')
	  putc_unlocked ('\\', out);
	putc_unlocked (*c, out);
      }
  putc_unlocked ('"', out);
}

static void
put_number (FILE *out, char separator, uint64_t value)
{
  char text[sizeof ",18446744073709551615"];
  char *start = text + sizeof text;
  do
    *--start = (char) ('0' + value % 10);
  while ((value /= 10) != 0);
  *--start = separator;
  fwrite_unlocked (start, 1, text + sizeof text - start, out);
}

static void
write_threads (FILE *out, const struct tally *tally)
{
  fputs (",\n\"threads\":[", out);
  for (size_t i = 0; i < tally->threads.count; i++)
    {
      const struct thread *thread = tally_thread (tally, i);
      fprintf (out, "%s[%d,%d,", i > 0 ? "," : "", (int) thread->pid,
	       (int) thread->tid);
      put_text (out, &tally->names, thread->comm);
      putc (']', out);
    }
  putc (']', out);
}

static void
write_functions (FILE *out, const struct names *names)
{
  static const char *const kinds[] = {
    [FUNCTION_USER] = "user", [FUNCTION_INLINED] = "inlined",
    [FUNCTION_JIT] = "jit",   [FUNCTION_KERNEL] = "kernel",
    [FUNCTION_STOP] = "stop",
  };

  struct intern files = { 0 };
  fputs (",\n\"functions\":[", out);
  for (size_t i = 0; i < names->functions.count; i++)
    {
      const struct function *function = names_function (names, i);
      fputs (i > 0 ? ",\n[" : "[", out);
      put_text (out, names, function->name);
      fprintf (out, ",%" PRIu32 ",\"%s\"]",
	       intern (&files, &function->file, sizeof function->file, NULL),
	       kinds[function->kind]);
    }

  fputs ("],\n\"files\":[", out);
  for (size_t i = 0; i < files.count; i++)
    {
      fputs (i > 0 ? "," : "", out);
      put_text (out, names, *(const uint32_t *) intern_key (&files, i));
    }
  putc (']', out);
  intern_clear (&files);
}

static void
write_stacks (FILE *out, const struct tally *tally)
{
  /* Any order will do that brings stacks with common callers together.  */
  size_t count = tally->names.functions.count;
  uint32_t *rank = xcalloc (count + 1, sizeof *rank);
  for (size_t i = 0; i < count; i++)
    rank[i] = i;
  struct tally_row *rows = tally_sort (tally, NULL, rank);

  fputs (",\n\"stacks\":[", out);
  for (size_t i = 0; i < tally->stacks.count; i++)
    {
      const struct tally_row *row = &rows[i];
      size_t common = i > 0 ? row->common - 1 : 0;
      fputs (i > 0 ? "," : "", out);
      put_number (out, '\n', row->key->thread);
      put_number (out, ',', row->key->inferred);
      put_number (out, ',', row->sum->samples);
      put_number (out, ',', tally_weight (tally, row->sum));
      put_number (out, ',', row->depth);
      put_number (out, ',', common);
      for (size_t j = row->depth - common; j-- > 0;)
	put_number (out, ',', row->key->frames[j]);
    }
  putc (']', out);
  free (rows);
  free (rank);
}

static void
write_html (struct tally *tally, FILE *out)
{
  fputs (PAGE_HEAD "{\"title\":", out);
  put_text (out, &tally->names, tally->title);
  fputs (",\"counter\":", out);
  put_text (out, &tally->names, tally->counter_name);
  fprintf (out, ",\"nanoseconds\":%" PRIu64 ",\"lost\":%" PRIu64,
	   tally->nanoseconds ? tally->total.events : 0, tally->lost);
  bool counted = (tally_by_events (tally) && !tally->nanoseconds
		  && tally->total.events != tally->total.samples);
  fprintf (out, ",\"weighsEvents\":%s", counted ? "true" : "false");
  write_threads (out, tally);
  write_functions (out, &tally->names);
  write_stacks (out, tally);
  fputs ("}\n" PAGE_TAIL, out);
}

struct writer *
html_writer_new (const struct writer_setup *setup)
{
  return tally_writer_new (setup, TALLY_THREADS, write_html);
}
