/* The hottest functions and their callers, for a terminal.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "../common/text.h"
#include "../model/tally.h"
#include "writers.h"

#define MAX_LINES 20
#define MAX_COMMANDS 8
#define MAX_CALLEES 5
#define MAX_CALLERS 4

/* A longer name loses its template arguments, or failing that its middle.  */
#define MAX_NAME 120

/* The weight of a function, or of a thread name.  */
struct heat
{
  uint32_t id;
  const char *name;
  uint64_t self;
  uint64_t total;
  size_t last_row; /* Plus 1.  Recursion must not count a stack twice.  */
};

static int
compare (uint64_t a, uint64_t b)
{
  return (a > b) - (a < b);
}

static int
by_total (const void *left, const void *right)
{
  const struct heat *a = left, *b = right;
  if (a->total != b->total)
    return compare (b->total, a->total);
  int order = strcmp (a->name, b->name);
  return order != 0 ? order : compare (a->id, b->id);
}

static int
by_self (const void *left, const void *right)
{
  const struct heat *a = left, *b = right;
  return a->self != b->self ? compare (b->self, a->self) : by_total (a, b);
}

static double
percent (uint64_t part, uint64_t whole)
{
  return 100.0 * (double) part / (double) whole;
}

static double
share (const struct tally *tally, uint64_t weight)
{
  return percent (weight, tally_weight (tally, &tally->total));
}

/* Return a malloc'd array with no weight yet for each function.  */
static struct heat *
cold_functions (const struct names *names)
{
  struct heat *heat = xcalloc (names->functions.count + 1, sizeof *heat);
  for (size_t i = 0; i < names->functions.count; i++)
    {
      heat[i].id = i;
      heat[i].name = names_text (names, names_function (names, i)->name);
    }
  return heat;
}

static const char *
character_start (const char *text)
{
  while ((*text & 0xc0) == 0x80)
    text++;
  return text;
}

/* Copy NAME to BRIEF with "<>" for each list of template arguments.  Returns
   false if the brackets do not pair up.  */
static bool
drop_arguments (char *brief, const char *name)
{
  size_t depth = 0;
  for (const char *at = name; *at != '\0'; at++)
    {
      if (*at == '>' && depth > 0 && at[-1] != '-')
	depth--;
      if (depth == 0)
	*brief++ = *at;
      /* Not those of an operator, nor those of Rust's <T as Trait>::f.  */
      if (*at == '<' && at > name && at[-1] != '<'
	  && !(at - name >= 8 && startswith (at - 8, "operator")))
	depth++;
    }
  *brief = '\0';
  return depth == 0;
}

/* End the line with the function of HEAT and its file.  */
static void
print_function (FILE *out, const struct names *names, const struct heat *heat)
{
  const char *name = heat->name;
  char brief[TEXT_SIZE] = "";
  if (strlen (name) > MAX_NAME && drop_arguments (brief, name))
    name = brief;
  size_t length = strlen (name);
  if (length > MAX_NAME)
    {
      fwrite (name, 1, character_start (name + MAX_NAME / 2) - name, out);
      fputs ("...", out);
      name = character_start (name + length - MAX_NAME / 2);
    }

  const struct function *function = names_function (names, heat->id);
  const char *file = xbasename (names_text (names, function->file));
  fprintf (out, "%s%s", name, function_suffix (function));
  if (heat->name[0] != '[' && function->kind != FUNCTION_KERNEL)
    fprintf (out, file[0] == '[' ? "  %s" : "  (%s)", file);
  putc ('\n', out);
}

static void
print_commands (FILE *out, const struct tally *tally)
{
  size_t count = tally->threads.count;
  struct heat *heat = xcalloc (count, sizeof *heat);
  for (size_t i = 0; i < count; i++)
    heat[i].name = names_text (&tally->names, tally_thread (tally, i)->comm);
  for (size_t i = 0; i < tally->stacks.count; i++)
    {
      struct tally_row row = tally_row (tally, i);
      heat[row.key->thread].total += tally_weight (tally, row.sum);
    }
  qsort (heat, count, sizeof *heat, by_total);

  fprintf (out, "\n%s\n", _("Commands"));
  for (size_t i = 0; i < count && i < MAX_COMMANDS; i++)
    fprintf (out, "%7.2f%%  %s\n", share (tally, heat[i].total), heat[i].name);
  free (heat);
}

static struct heat *
measure_functions (const struct tally *tally)
{
  const struct names *names = &tally->names;
  struct heat *heat = cold_functions (names);
  for (size_t i = 0; i < tally->stacks.count; i++)
    {
      struct tally_row row = tally_row (tally, i);
      for (size_t j = 0; j < row.depth; j++)
	{
	  struct heat *function = &heat[row.key->frames[j]];
	  if (j == 0)
	    function->self += tally_weight (tally, row.sum);
	  if (function->last_row != i + 1)
	    function->total += tally_weight (tally, row.sum);
	  function->last_row = i + 1;
	}
    }
  return heat;
}

static void
print_table (FILE *out, const struct tally *tally, const char *title,
	     const struct heat *heat, size_t count)
{
  fprintf (out, "\n%s\n%8s %8s  %s\n", title, _("Self"), _("Total"),
	   _("Function"));
  for (size_t i = 0; i < count && i < MAX_LINES; i++)
    {
      fprintf (out, "%7.2f%% %7.2f%%  ", share (tally, heat[i].self),
	       share (tally, heat[i].total));
      print_function (out, &tally->names, &heat[i]);
    }
}

/* Print who had called CALLEE when it was the innermost function.  */
static void
print_callers (FILE *out, const struct tally *tally, const struct heat *callee)
{
  const struct names *names = &tally->names;
  struct heat *heat = cold_functions (names);
  for (size_t i = 0; i < tally->stacks.count; i++)
    {
      struct tally_row row = tally_row (tally, i);
      if (row.depth > 1 && row.key->frames[0] == callee->id)
	heat[row.key->frames[1]].total += tally_weight (tally, row.sum);
    }
  qsort (heat, names->functions.count, sizeof *heat, by_total);

  fprintf (out, "%7.2f%%  ", share (tally, callee->self));
  print_function (out, names, callee);
  for (size_t i = 0; i < MAX_CALLERS && heat[i].total > 0; i++)
    {
      fprintf (out, "%16.2f%%  <- ", share (tally, heat[i].total));
      print_function (out, names, &heat[i]);
    }
  free (heat);
}

static void
write_report (struct tally *tally, FILE *out)
{
  const struct names *names = &tally->names;
  uint64_t samples = tally->total.samples;
  fprintf (out, _("Profile of %s\n"), names_text (names, tally->title));
  if (samples == 0)
    {
      fprintf (out, "%s\n", _("No samples"));
      return;
    }
  fprintf (out,
	   _("%" PRIu64 " samples of %s, %.2f%% with incomplete stacks\n"),
	   samples, names_text (names, tally->counter_name),
	   percent (tally->incomplete, samples));
  bool timelike = tally->timelike;
  if (!timelike && tally_by_events (tally))
    fprintf (out,
	     _("Shares are of the %" PRIu64 " events that they stand for\n"),
	     tally->total.events);
  print_commands (out, tally);

  size_t count = names->functions.count;
  struct heat *heat = measure_functions (tally);
  qsort (heat, count, sizeof *heat, by_total);
  while (count > 0 && heat[count - 1].total == 0)
    count--;
  print_table (out, tally,
	       timelike ? _("By total time, with the functions called")
			: _("By total count, with the functions called"),
	       heat, count);

  qsort (heat, count, sizeof *heat, by_self);
  while (count > 0 && heat[count - 1].self == 0)
    count--;
  print_table (out, tally, timelike ? _("By self time") : _("By self count"),
	       heat, count);

  fprintf (out, "\n%s\n",
	   timelike ? _("Self time by caller") : _("Self count by caller"));
  for (size_t i = 0; i < count && i < MAX_CALLEES; i++)
    print_callers (out, tally, &heat[i]);
  free (heat);
}

struct writer *
report_writer_new (const struct writer_setup *setup)
{
  return tally_writer_new (setup, TALLY_FUNCTIONS, write_report);
}
