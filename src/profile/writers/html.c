/* A flame graph in one HTML file.  page/model.js describes the data.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include "../common/intern.h"
#include "../model/sort.h"
#include "writers.h"

/* Defines PAGE_HEAD and PAGE_TAIL, made from the files in page/.  */
#include "profile/writers/page.h"

/* A text has no control characters.  Without a '<', nothing in it can end
   the script element.  */
static void
put_text (FILE *out, const char *text)
{
  putc_unlocked ('"', out);
  for (const char *c = text; *c != '\0'; c++)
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
write_threads (FILE *out, const struct profile *profile)
{
  fputs (",\n\"threads\":[", out);
  for (size_t i = 0; i < profile->n_threads; i++)
    {
      const struct profile_thread *thread = &profile->threads[i];
      fprintf (out, "%s[%d,%d,", i > 0 ? "," : "",
	       (int) profile->processes[thread->process].pid,
	       (int) thread->tid);
      put_text (out, thread->name);
      putc (']', out);
    }
  putc (']', out);
}

static void
write_functions (FILE *out, const struct profile *profile)
{
  static const char *const kinds[] = {
    [FUNCTION_USER] = "user", [FUNCTION_INLINED] = "inlined",
    [FUNCTION_JIT] = "jit",   [FUNCTION_KERNEL] = "kernel",
    [FUNCTION_STOP] = "stop",
  };

  struct intern files = { 0 };
  fputs (",\n\"functions\":[", out);
  for (size_t i = 0; i < profile->n_functions; i++)
    {
      const struct profile_function *function = &profile->functions[i];
      fputs (i > 0 ? ",\n[" : "[", out);
      put_text (out, function->name);
      fprintf (out, ",%" PRIu32 ",\"%s\"]",
	       intern (&files, function->file, strlen (function->file), NULL),
	       kinds[function->kind]);
    }

  fputs ("],\n\"files\":[", out);
  for (size_t i = 0; i < files.count; i++)
    {
      fputs (i > 0 ? "," : "", out);
      put_text (out, intern_key (&files, i));
    }
  putc (']', out);
  intern_clear (&files);
}

static void
write_stacks (FILE *out, const struct profile *profile)
{
  /* Any order will do that brings stacks with common callers together.  */
  uint32_t *rank = xcalloc (profile->n_functions + 1, sizeof *rank);
  for (size_t i = 0; i < profile->n_functions; i++)
    rank[i] = i;
  struct row *rows = sort_entries (profile, NULL, rank);

  fputs (",\n\"stacks\":[", out);
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const struct row *row = &rows[i];
      size_t common = i > 0 ? row->common - 1 : 0;
      fputs (i > 0 ? "," : "", out);
      put_number (out, '\n', row->entry->thread);
      put_number (out, ',', row->stack->inferred != 0);
      put_number (out, ',', row->entry->sum.samples);
      put_number (out, ',', profile_weight (profile, &row->entry->sum));
      put_number (out, ',', row->stack->depth);
      put_number (out, ',', common);
      for (size_t j = row->stack->depth - common; j-- > 0;)
	put_number (out, ',', stack_function (profile, row->stack, j));
    }
  putc (']', out);
  free (rows);
  free (rank);
}

void
html_write (FILE *out, const struct profile *profile,
	    const struct profile *base __attribute__ ((unused)))
{
  const struct profile_event *event = &profile->event;
  fputs (PAGE_HEAD "{\"title\":", out);
  put_text (out, profile->title);
  fputs (",\"counter\":", out);
  put_text (out, event->name);
  fprintf (out, ",\"nanoseconds\":%" PRIu64 ",\"lost\":%" PRIu64,
	   event->nanoseconds ? profile->total.events : 0, profile->lost);
  bool counted = (profile_by_events (profile) && !event->nanoseconds
		  && profile->total.events != profile->total.samples);
  fprintf (out, ",\"weighsEvents\":%s", counted ? "true" : "false");
  write_threads (out, profile);
  write_functions (out, profile);
  write_stacks (out, profile);
  fputs ("}\n" PAGE_TAIL, out);
}
