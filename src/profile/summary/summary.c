/* The counts that are printed at the end of a run.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "../common/text.h"
#include "../runtimes/runtime.h"
#include "summary.h"

void
summary_count_counter (struct summary *summary, const struct counter *counter,
		       bool shown)
{
  if (counter->index >= summary->n_counters)
    {
      size_t count = counter->index + 1;
      summary->counters
	  = xrealloc (summary->counters, count * sizeof *summary->counters);
      while (summary->n_counters < count)
	summary->counters[summary->n_counters++] = (struct counter_total){ 0 };
    }
  struct counter_total *total = &summary->counters[counter->index];
  total->counter = counter;
  total->samples++;
  total->shown = shown;
}

/* Return whether STACK ends in Go's runtime, within MODULE.  */
static bool
ends_in_go_runtime (const struct stack *stack, Dwfl_Module *module)
{
  GElf_Off offset;
  const char *name = dwfl_module_addrfunction (
      module, stack_address (stack, stack->depth - 1), &offset);
  return (name != NULL
	  && (startswith (name, "runtime.") || strcmp (name, "gogo") == 0));
}

/* Count in FILES the file in which STACK ends, or else blame its runtime.  */
static void
blame_file (struct summary *summary, struct intern *files,
	    const struct stack *stack)
{
  Dwfl_Mapping_Info info;
  if (stack->depth == 0)
    return;
  if (!stack_mapping (stack, stack->depth - 1, &info))
    {
      /* In exec, the registers outlive the old program and its stack.  */
      summary->unmapped += stack->event->sample.user.stack_size != 0;
      return;
    }

  /* V8 generates its builtins too, but they are then linked into node.  */
  bool found = info.module != NULL;
  if (info.name == NULL
      || (found && runtimes[runtime_of_file (info.name)]->built_in_code))
    summary->generated[runtime_of_process (&summary->gaps, stack->dwfl)]++;
  else if (found && ends_in_go_runtime (stack, info.module))
    summary->go_switches++;
  else
    count_file (files, info.name, 1);
}

static void
count_cut (struct summary *summary, const struct stack *stack)
{
  const struct sample *sample = &stack->event->sample;
  size_t size = sample->user.stack_size;
  bool elsewhere
      = (stack->depth != 0
	 && stack->details[stack->depth - 1].sp - stack->details[0].sp > size);
  if (size != 0 && sample->deep.no_room)
    summary->crowded_copies++;
  else if (size != 0 && (sample->short_copy || elsewhere))
    summary->short_copies++;
  else if (size != 0)
    {
      summary->full_copies++;
      summary->largest_full_copy = MAX (summary->largest_full_copy, size);
    }
}

void
summary_count_stack (struct summary *summary, const struct stack *stack,
		     enum stack_origin origin, bool first)
{
  summary->samples++;
  summary->processes += first;
  summary->stops[stack->stop]++;
  summary->origins[origin]++;
  summary->inferred += stack->inferred != 0;

  if (stack->stop == DWFL_STOP_TRUNCATED)
    count_cut (summary, stack);
  else if (stack->stop == DWFL_STOP_MISSING_FILE)
    blame_file (summary, &summary->missing_files, stack);
  else if (stack->stop == DWFL_STOP_NO_UNWIND_INFO && origin == FROM_COPY)
    blame_file (summary, &summary->bare_files, stack);
}

void
summary_count_time (struct summary *summary, const struct stack *stack)
{
  const struct sample *sample = &stack->event->sample;
  summary->times[sample->state] += sample->period;
  if (stack->depth + sample->kernel_depth == 0
      && sample->state != THREAD_RUNNING)
    summary->stackless_time += sample->period;
  else if (stack->depth != 0 && stack->inferred == stack->depth)
    summary->borrowed_time += sample->period;
}

uint64_t
summary_time (const struct summary *summary)
{
  return (summary->times[THREAD_RUNNING] + summary->times[THREAD_WAITING]
	  + summary->times[THREAD_PREEMPTED]);
}

static void
print_time (const struct summary *summary, uint64_t time, const char *what)
{
  if (time != 0)
    fprintf (stderr, "%8.3f s %5.1f%%  %s\n", (double) time / SECOND,
	     100.0 * (double) time / (double) summary_time (summary), what);
}

static void
print_row (const struct summary *summary, uint64_t count, const char *what)
{
  if (count != 0)
    fprintf (stderr, "%10" PRIu64 " %5.1f%%  %s\n", count,
	     summary_share (summary, count), what);
}

static void
print_counters (const struct summary *summary)
{
  size_t left_out = 0;
  for (size_t i = 0; i < summary->n_counters; i++)
    left_out
	+= summary->counters[i].samples != 0 && !summary->counters[i].shown;
  if (left_out == 0)
    return;

  fputs (_("Events are not added up; pick one by its name or number with "
	   "--only-event:\n"),
	 stderr);
  for (size_t i = 0; i < summary->n_counters; i++)
    {
      const struct counter_total *total = &summary->counters[i];
      if (total->samples == 0)
	continue;
      char name[TEXT_SIZE];
      printable (name, total->counter->name);
      fprintf (stderr, _("  %zu. %s: %" PRIu64 " samples, %s\n"), i + 1, name,
	       total->samples, total->shown ? _("shown") : _("left out"));
    }
}

void
summary_print (const struct summary *summary, uint64_t files)
{
  if (summary->samples != 0)
    error (0, 0,
	   _("%" PRIu64 " samples, %" PRIu64 " processes, %" PRIu64 " files"),
	   summary->samples, summary->processes, files);
  else if (summary->n_counters != 0)
    error (
	0, 0,
	_("no sample is of the kind that was asked for; nothing was written"));
  else
    error (0, 0, _("there were no samples"));

  for (int stop = DWFL_STOP_COMPLETE; stop < DWFL_STOP_CALLBACK; stop++)
    print_row (summary, summary->stops[stop], dwfl_stop_reason_str (stop));
  print_row (summary, summary->inferred, _("of all have inferred frames"));
  print_row (summary, summary->origins[FROM_CHAIN],
	     _("of all are the recorder's own call chains"));
  print_time (summary, summary->times[THREAD_RUNNING], _("running"));
  print_time (summary, summary->times[THREAD_WAITING], _("waiting"));
  print_time (summary, summary->times[THREAD_PREEMPTED], _("preempted"));
  print_time (summary, summary->borrowed_time,
	      _("of all time has the stack of a similar moment"));

  print_counters (summary);
  if (summary->filtered != 0)
    fprintf (stderr,
	     _("%" PRIu64 " samples of other threads were left out.\n"),
	     summary->filtered);
}

void
summary_free (struct summary *summary)
{
  intern_clear (&summary->missing_files);
  intern_clear (&summary->bare_files);
  intern_clear (&summary->gaps.stripped_files);
  free (summary->counters);
}
