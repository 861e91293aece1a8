/* The part of a report on the hottest functions.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <system.h>
#include <libeu.h>
#include "../../common/intern.h"
#include "sections.h"

#define MAX_FUNCTIONS 20
/* So many of the hottest have their callers and their lines shown.  */
#define MAX_DETAILED 5
#define MAX_CALLERS 4
#define MAX_LINES 4

struct section
{
  FILE *out;
  const struct profile *profile;
  uint64_t whole;
};

static struct heat *
measure_functions (const struct profile *profile)
{
  struct heat *heat = cold_functions (profile);
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const struct profile_entry *entry = &profile->entries[i];
      const struct profile_stack *stack = &profile->stacks[entry->stack];
      uint64_t weight = running_weight (profile, entry);
      for (size_t j = 0; j < stack->depth; j++)
	{
	  struct heat *function = &heat[stack_function (profile, stack, j)];
	  if (j == 0)
	    function->self += weight;
	  if (function->last_entry != i + 1)
	    function->total += weight;
	  function->last_entry = i + 1;
	}
    }
  return heat;
}

static void
print_table (const struct section *s, const char *title,
	     const struct heat *heat, size_t count)
{
  fprintf (s->out, "\n%s\n%8s %8s  %s\n", title, _("Self"), _("Total"),
	   _("Function"));
  for (size_t i = 0; i < count && i < MAX_FUNCTIONS; i++)
    {
      fprintf (s->out, "%7.2f%% %7.2f%%  ", percent (heat[i].self, s->whole),
	       percent (heat[i].total, s->whole));
      print_function (s->out, &s->profile->functions[heat[i].id]);
    }
}

static void
print_self (const struct section *s, const struct heat *function)
{
  fprintf (s->out, "%7.2f%%  ", percent (function->self, s->whole));
  print_function (s->out, &s->profile->functions[function->id]);
}

/* Return the stack of ENTRY if FUNCTION is its innermost, or else NULL.  */
static const struct profile_stack *
stack_in (const struct profile *profile, const struct profile_entry *entry,
	  uint32_t function)
{
  const struct profile_stack *stack = &profile->stacks[entry->stack];
  return (stack->depth > 0 && stack_function (profile, stack, 0) == function
	      ? stack
	      : NULL);
}

static void
print_callers (const struct section *s, const struct heat *callee)
{
  const struct profile *profile = s->profile;
  struct heat *heat = cold_functions (profile);
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const struct profile_entry *entry = &profile->entries[i];
      const struct profile_stack *stack
	  = stack_in (profile, entry, callee->id);
      if (stack != NULL && stack->depth > 1)
	heat[stack_function (profile, stack, 1)].total
	    += running_weight (profile, entry);
    }
  qsort (heat, profile->n_functions, sizeof *heat, by_total);

  print_self (s, callee);
  for (size_t i = 0; i < MAX_CALLERS && heat[i].total > 0; i++)
    {
      fprintf (s->out, "%16.2f%%  <- ", percent (heat[i].total, s->whole));
      print_function (s->out, &profile->functions[heat[i].id]);
    }
  free (heat);
}

/* Return the lines at which FUNCTION was sampled, the hottest first.  Their
   names are source files.  Stores their number in *COUNT.  */
static struct heat *
measure_lines (const struct profile *profile, uint32_t function, size_t *count)
{
  struct intern lines = { 0 };
  struct heat *heat = xcalloc (profile->n_frames, sizeof *heat);
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const struct profile_entry *entry = &profile->entries[i];
      const struct profile_stack *stack = stack_in (profile, entry, function);
      uint64_t weight = running_weight (profile, entry);
      if (stack == NULL || weight == 0
	  || profile->frames[stack->leaf].line == 0)
	continue;

      const struct profile_frame *frame = &profile->frames[stack->leaf];
      const uintptr_t key[] = { (uintptr_t) frame->source, frame->line };
      uint32_t index = intern (&lines, key, sizeof key, NULL);
      heat[index].id = frame->line;
      heat[index].name = frame->source;
      heat[index].total += weight;
    }
  *count = lines.count;
  intern_clear (&lines);
  qsort (heat, *count, sizeof *heat, by_total);
  return heat;
}

static void
print_lines (const struct section *s, const char *title,
	     const struct heat *functions, size_t count)
{
  for (size_t i = 0, shown = 0;
       i < count && i < MAX_FUNCTIONS && shown < MAX_DETAILED; i++)
    {
      size_t n_lines;
      struct heat *lines
	  = measure_lines (s->profile, functions[i].id, &n_lines);
      if (n_lines != 0 && shown++ == 0)
	fprintf (s->out, "\n%s\n", title);
      if (n_lines != 0)
	print_self (s, &functions[i]);
      for (size_t j = 0; j < n_lines && j < MAX_LINES; j++)
	fprintf (s->out, "%16.2f%%  %s:%" PRIu32 "\n",
		 percent (lines[j].total, s->whole), lines[j].name,
		 lines[j].id);
      free (lines);
    }
}

void
report_functions (FILE *out, const struct profile *profile, uint64_t whole)
{
  if (whole == 0)
    return;
  const struct section s = { out, profile, whole };
  bool timelike = profile->event.timelike;
  size_t count = profile->n_functions;
  struct heat *heat = measure_functions (profile);
  qsort (heat, count, sizeof *heat, by_total);
  while (count > 0 && heat[count - 1].total == 0)
    count--;
  print_table (&s,
	       timelike ? _("By total time, with the functions called")
			: _("By total count, with the functions called"),
	       heat, count);

  qsort (heat, count, sizeof *heat, by_self);
  while (count > 0 && heat[count - 1].self == 0)
    count--;
  print_table (&s, timelike ? _("By self time") : _("By self count"), heat,
	       count);

  fprintf (out, "\n%s\n",
	   timelike ? _("Self time by caller") : _("Self count by caller"));
  for (size_t i = 0; i < count && i < MAX_DETAILED; i++)
    print_callers (&s, &heat[i]);
  print_lines (&s,
	       timelike ? _("Self time by source line")
			: _("Self count by source line"),
	       heat, count);
  free (heat);
}
