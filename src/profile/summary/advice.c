/* Turning a run's counts into what the user can do about them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <inttypes.h>
#include <stdlib.h>
#include <system.h>
#include "../common/text.h"
#include "../runtimes/runtime.h"
#include "advice.h"

#define FILES_NAMED 5
/* The largest stack copy that fits a record.  */
#define MAX_COPY_SIZE 65528

/* Return whether COUNT stacks are enough to be worth the user's while.  */
static bool
matters (const struct summary *summary, uint64_t count)
{
  return count != 0 && count >= summary->samples / 100;
}

static uint64_t
count_of (const struct intern *files, uint32_t id)
{
  return *(const uint64_t *) intern_value (files, id);
}

/* Return whether file A is listed before file B.  */
static bool
ranks_above (const struct intern *files, uint32_t a, uint32_t b)
{
  return (count_of (files, a) != count_of (files, b)
	      ? count_of (files, a) > count_of (files, b)
	      : a < b);
}

static uint64_t
total_of (const struct intern *files)
{
  uint64_t total = 0;
  for (uint32_t id = 0; id < files->count; id++)
    total += count_of (files, id);
  return total;
}

static void
list_files (FILE *out, const struct intern *files)
{
  uint32_t last = 0;
  for (uint32_t shown = 0; shown < MIN (files->count, FILES_NAMED); shown++)
    {
      uint32_t best = files->count;
      for (uint32_t id = 0; id < files->count; id++)
	if ((shown == 0 || ranks_above (files, last, id))
	    && (best == files->count || ranks_above (files, id, best)))
	  best = id;
      char name[TEXT_SIZE];
      printable (name, intern_key (files, best));
      fprintf (out, "%10" PRIu64 "  %s\n", count_of (files, best), name);
      last = best;
    }
  if (files->count > FILES_NAMED)
    fprintf (out, _("%10s  and %" PRIu32 " more\n"), "",
	     files->count - FILES_NAMED);
}

/* If COUNT stacks matter, start a line with their share.  */
static bool
start_advice (FILE *out, const struct summary *summary, uint64_t count)
{
  if (!matters (summary, count))
    return false;
  fprintf (out, "%.0f%% ", summary_share (summary, count));
  return true;
}

static void
advise (FILE *out, const struct summary *summary, uint64_t count,
	const char *text)
{
  if (start_advice (out, summary, count))
    fprintf (out, "%s\n", text);
}

static void
advise_on_cut (FILE *out, const struct summary *summary,
	       const struct source *source)
{
  size_t size = summary->largest_full_copy < 32768 ? 32768 : MAX_COPY_SIZE;
  fputs (_("of stacks were cut: "), out);
  /* Other fields take their share of the largest record.  */
  if (summary->largest_full_copy > MAX_COPY_SIZE - 4096)
    fputs (_("the kernel copies no more"), out);
  else if (source->recorder != NULL)
    fprintf (out, _("have %s copy more stack"), source->recorder);
  else if (source->sampling)
    fprintf (out, _("run with --stack-size=%zu"), size);
  else
    fprintf (out, _("record with --call-graph dwarf,%zu"), size);
  bool may_stitch = !summary->stitching && !source->sampling;
  fputs (may_stitch ? _(", or try --stitch.\n") : ".\n", out);
}

static const char *
missing_files_advice (const struct source *source)
{
  if (source->setup.this_machine)
    return _(
	"Stacks end in files that are gone or have changed.  Give copies "
	"with\n--search-path or --sysroot, or set DEBUGINFOD_URLS.  After "
	"a mere chmod, ln or\nmv, --sysroot=/ takes the files as they are:\n");
  return _("The recording is from another machine.  Give its files with "
	   "--sysroot or\n--search-path, or set DEBUGINFOD_URLS:\n");
}

static void
advise_on_bare (FILE *out, const struct summary *summary)
{
  if (matters (summary, total_of (&summary->bare_files)))
    {
      fputs (_("Stacks end in code that switches stacks or has no unwind "
	       "tables.  For tables,\ninstall its debug files or build it "
	       "with -fasynchronous-unwind-tables:\n"),
	     out);
      list_files (out, &summary->bare_files);
    }
  advise (
      out, summary, summary->go_switches,
      _("of stacks end where Go's runtime switches stacks, as for its "
	"collector\nand cgo.  Live sampling as root on x86_64 follows it."));
  advise (out, summary, summary->unmapped,
	  _("of stacks end at an address with no known mapping."));
}

static void
advise_on_stripped (FILE *out, const struct summary *summary)
{
  const struct intern *files = &summary->gaps.stripped_files;
  if (!matters (summary, total_of (files)))
    return;
  fputs (_("Stacks have frames with no name in stripped files.  For their "
	   "debug symbols,\ninstall the -dbgsym or -debuginfo package, or "
	   "put FILE.debug in --search-path"),
	 out);
  fputs (*(getenv ("DEBUGINFOD_URLS") ?: "") != '\0'
	     ? _(";\nthey did not come from DEBUGINFOD_URLS:\n")
	     : _(",\nor set DEBUGINFOD_URLS, as to "
		 "https://debuginfod.elfutils.org/:\n"),
	 out);
  list_files (out, files);
}

static void
advise_on_downloads (FILE *out, const struct summary *summary)
{
  int cause = summary->download_error;
  if (summary->failed_downloads != 0)
    fprintf (out,
	     _("%" PRIu64 " downloads from debuginfod were given up: %s.\n"),
	     summary->failed_downloads,
	     (cause == EINTR	 ? _("a signal came")
	      : cause == ENOBUFS ? _("waiting would have lost samples")
	      : cause == ENOSYS	 ? _("libdebuginfod cannot be loaded")
				 : strerror (cause)));
}

/* Give the advice TEXT, and say where the process's MEMORY would have done. */
static void
advise_on_runtime (FILE *out, const struct source *source, const char *text,
		   bool memory)
{
  fprintf (out, "%s\n", gettext (text));
  if (memory)
    fputs (source->setup.live
	       ? _("Without that, the code is read from memory, and can be "
		   "gone by then.\n")
	       : _("Or sample it live.\n"),
	   out);
}

/* Advise on the CALLERS of generated code, or else on its names.  */
static void
advise_on_runtimes (FILE *out, const struct summary *summary,
		    const struct source *source, bool callers)
{
  for (int i = 0; i < N_RUNTIMES; i++)
    {
      const struct runtime *runtime = runtimes[i];
      if (callers && start_advice (out, summary, summary->generated[i]))
	{
	  fputs (_("of stacks end in generated code, where the frame pointer "
		   "was in doubt.\n"),
		 out);
	  advise_on_runtime (out, source, runtime->callers_advice,
			     runtime->live_helps);
	}
      if (!callers && !summary->gaps.named_later
	  && start_advice (out, summary, summary->gaps.nameless[i]))
	{
	  fputs (_("of stacks have generated code with no name.\n"), out);
	  advise_on_runtime (
	      out, source, runtime->names_advice ?: runtimes[0]->names_advice,
	      runtime->locate != NULL);
	}
    }
}

static void
advise_on_kernel_time (FILE *out, const struct summary *summary,
		       const struct source *source)
{
  const char *event = source->denied_event;
  for (size_t i = 0; i < summary->n_counters && !source->sampling; i++)
    {
      const struct counter_total *total = &summary->counters[i];
      if (total->shown && total->counter->timelike
	  && total->counter->user_only)
	event = total->counter->name;
    }
  if (event == NULL)
    return;

  char name[TEXT_SIZE];
  printable (name, event);
  fprintf (out, _("Time in the kernel was not sampled (%s)"), name);
  if (source->kernel_share > 0)
    fprintf (out, _(", which is up to %.0f%% of all"),
	     100 * source->kernel_share);
  fputs (_(".\nThat takes root, CAP_PERFMON or kernel.perf_event_paranoid 1, "
	   "and no ':u'.\n"),
	 out);
}

static void
advise_on_switches (FILE *out, const struct summary *summary,
		    const struct source *source)
{
  if (source->extrapolated_share >= 0.01)
    fprintf (out,
	     _("%.0f%% of the run is extrapolated from the rest: watching all "
	       "of its many\nswitches would have slowed it.\n"),
	     100 * source->extrapolated_share);
  if (source->switches == SWITCHES_SAMPLED)
    fputs (_("The ends of waits are estimated, and preemptions count as "
	     "waits: record with\n--switch-events.\n"),
	   out);

  uint64_t off = summary_time (summary) - summary->times[THREAD_RUNNING];
  if (summary->stackless_time > off / 20)
    fprintf (out, _("%.0f%% of the time off the CPU has no stack%s.\n"),
	     100.0 * (double) summary->stackless_time / (double) off,
	     (source->sampling
		  ? ""
		  : _(": record with\n-e context-switches/period=1/.  perf "
		      "cannot sample a thread that never wakes")));
}

static void
advise_on_recording (FILE *out, const struct summary *summary,
		     const struct source *source)
{
  if (source->recorder == NULL)
    {
      advise (out, summary, summary->origins[FROM_ADDRESS],
	      _("of samples have no stack: record with "
		"perf record --call-graph dwarf."));
      if (matters (summary, summary->origins[FROM_CHAIN]))
	fputs (_("The recorder's chains skip or lose the callers of code "
		 "without frame pointers;\nperf record --call-graph dwarf "
		 "does not.\n"),
	       out);
    }
  advise (out, summary, summary->origins[FROM_UNUSABLE_COPY],
	  _("of samples cannot be unwound: that takes the stack pointer and "
	    "program\ncounter of x86_64, i386 or aarch64."));

  advise_on_kernel_time (out, summary, source);
  if (source->setup.wall)
    advise_on_switches (out, summary, source);
  if (summary->lacked_descriptors)
    fputs (_("Stacks are short because descriptors ran out: raise "
	     "'ulimit -n'.\n"),
	   out);

  uint64_t lost = summary->lost;
  const char *remedy = _("lower perf's -F or raise its -m");
  if (source->sampling)
    remedy = _("lower -F or --stack-size");
  if (lost != 0)
    fprintf (out, _("%" PRIu64 " records were lost: %s.\n"), lost, remedy);
}

static void
advise_on_rest (FILE *out, const struct summary *summary,
		const struct source *source)
{
  advise_on_runtimes (out, summary, source, false);
  advise_on_stripped (out, summary);
  advise_on_downloads (out, summary);
  if (summary->gaps.merged_files)
    fputs (_("There were too many files to keep apart.  The later ones' "
	     "functions have\ntheir names, but their file is shown as "
	     "[other files].\n"),
	   out);
  advise_on_recording (out, summary, source);
}

void
summary_advise_on (FILE *out, const struct summary *summary,
		   const struct source *source, Dwfl_Stop_Reason reason)
{
  switch (reason)
    {
    case DWFL_STOP_TRUNCATED:
      if (summary->crowded_copies != 0)
	fprintf (out,
		 _("%" PRIu64 " stacks were cut for lack of room for their "
		   "copies: sample less often.\n"),
		 summary->crowded_copies);
      if (start_advice (out, summary, summary->full_copies))
	advise_on_cut (out, summary, source);
      advise (out, summary, summary->short_copies,
	      _("of stacks go on past an untouched page or on another stack, "
		"where no\nlarger copy would reach."));
      break;
    case DWFL_STOP_MISSING_FILE:
      if (summary->missing_files.count != 0)
	fputs (missing_files_advice (source), out);
      list_files (out, &summary->missing_files);
      break;
    case DWFL_STOP_NO_UNWIND_INFO:
      advise_on_bare (out, summary);
      advise_on_runtimes (out, summary, source, true);
      break;
    case DWFL_STOP_TOO_DEEP:
      advise (out, summary, summary->stops[reason],
	      _("of stacks were too deep: raise --max-frames."));
      break;
    case DWFL_STOP_COMPLETE:
      advise_on_rest (out, summary, source);
      break;
    default:
      break;
    }
}

const Dwfl_Stop_Reason advice_topics[N_ADVICE_TOPICS]
    = { DWFL_STOP_TRUNCATED, DWFL_STOP_MISSING_FILE, DWFL_STOP_NO_UNWIND_INFO,
	DWFL_STOP_TOO_DEEP, DWFL_STOP_COMPLETE };

void
summary_advise (FILE *out, const struct summary *summary,
		const struct source *source)
{
  for (size_t i = 0; i < N_ADVICE_TOPICS; i++)
    summary_advise_on (out, summary, source, advice_topics[i]);
}
