/* One run, from an opened source to the summary.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <system.h>
#include "../common/memory.h"
#include "../summary/advice.h"
#include "../unwind/unwinder.h"
#include "pipeline.h"

/* Return whether a run that ended with STATUS has a result that is worth
   more than what its output file held before.  */
static bool
has_result (const struct unwinder *unwinder, const struct format *format,
	    int status)
{
  const struct summary *summary = &unwinder->summary;
  const struct source *source = unwinder->source;
  if (summary->samples != 0)
    return true;
  if (source->setup.sysprof_header != NULL
      && format == format_named ("sysprof"))
    return status != EXIT_BAD;
  return (status == EXIT_OK && summary->n_counters == 0
	  && !unwinder->options->drop_events);
}

static void
print_summary (const struct unwinder *unwinder)
{
  Dwfl_Tracker_Counters counters = { .size = sizeof counters };
  dwfl_process_tracker_counters (unwinder->processes.tracker, &counters);
  summary_print (&unwinder->summary, counters.files_opened);
  summary_advise (&unwinder->summary, unwinder->source);
  if (unwinder->processes.lacked_descriptors)
    fputs (_("Stacks are short because descriptors ran out: raise "
	     "'ulimit -n'.\n"),
	   stderr);
  if (unwinder->source->advise != NULL)
    unwinder->source->advise (unwinder->source);
}

int
pipeline_run (struct source *source, struct destination *destination,
	      const struct options *options)
{
  const struct format *format = options->format;
  if (destination->terminal && format->binary)
    format = format_named ("report");

  struct unwinder unwinder;
  int status = EXIT_BAD;
  if (unwinder_init (&unwinder, source, &options->unwind))
    {
      source->setup.out = unwinder.out = destination->stream;
      source->setup.gaps = &unwinder.summary.gaps;
      source->setup.inlines = options->unwind.inlines;
      source->setup.weight = options->weight;
      unwinder.all_events = format->all_events;
      unwinder.writer = format->new_writer (&source->setup);
      if (!memory_exhausted ())
	status = source->run (source, &unwinder.sink);
      unwinder_settle (&unwinder);
    }

  const struct summary *summary = &unwinder.summary;
  bool exhausted = memory_exhausted ();
  if (exhausted)
    status = summary->samples != 0 ? EXIT_PARTIAL : EXIT_BAD;
  memory_release ();

  if (!has_result (&unwinder, format, status))
    destination_discard (destination);
  if (unwinder.writer != NULL)
    unwinder.writer->finish (unwinder.writer);
  bool written = destination_close (destination);

  if (!destination->lost && options->mode == MODE_NAIVE
      && (status != EXIT_BAD || summary->samples != 0))
    print_summary (&unwinder);
  if (exhausted && summary->samples == 0)
    error (0, 0, _("out of memory"));
  else if (exhausted)
    error (0, 0, _("out of memory: the profile ends early"));
  /* It is a mistake to ask for an event that was never recorded.  */
  if (!written
      || (options->unwind.filter.event != NULL && summary->n_counters != 0
	  && unwinder.chosen == NULL))
    status = EXIT_BAD;
  unwinder_free (&unwinder);
  return status;
}
