/* Turning a run's counts into what the user can do about them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <inttypes.h>
#include <system.h>
#include "../common/text.h"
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
list_files (const struct intern *files)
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
      fprintf (stderr, "%10" PRIu64 "  %s\n", count_of (files, best), name);
      last = best;
    }
  if (files->count > FILES_NAMED)
    fprintf (stderr, _("%10s  and %" PRIu32 " more\n"), "",
	     files->count - FILES_NAMED);
}

/* If COUNT stacks matter, start a line with their share.  */
static bool
start_advice (const struct summary *summary, uint64_t count)
{
  if (!matters (summary, count))
    return false;
  fprintf (stderr, "%.0f%% ", summary_share (summary, count));
  return true;
}

static void
advise (const struct summary *summary, uint64_t count, const char *text)
{
  if (start_advice (summary, count))
    fprintf (stderr, "%s\n", text);
}

static void
advise_on_cut (const struct summary *summary, const struct source *source)
{
  size_t size = summary->largest_full_copy < 32768 ? 32768 : MAX_COPY_SIZE;
  fputs (_("of stacks were cut: "), stderr);
  /* Other fields take their share of the largest record.  */
  if (summary->largest_full_copy > MAX_COPY_SIZE - 4096)
    fputs (_("the kernel copies no more"), stderr);
  else if (source->vague)
    fputs (_("have Sysprof copy more stack"), stderr);
  else if (source->sampling)
    fprintf (stderr, _("run with --stack-size=%zu"), size);
  else
    fprintf (stderr, _("record with --call-graph dwarf,%zu"), size);
  bool may_stitch = !summary->stitching && !source->sampling;
  fputs (may_stitch ? _(", or try --stitch.\n") : ".\n", stderr);
}

static const char *
missing_files_advice (const struct source *source)
{
  if (source->setup.this_machine)
    return _("Stacks end in files that are gone or have changed.  Give copies "
	     "with\n--search-path or --sysroot, or set DEBUGINFOD_URLS:\n");
  return _("The recording is from another machine.  Give its files with "
	   "--sysroot or\n--search-path, or set DEBUGINFOD_URLS:\n");
}

static void
advise_on_files (const struct summary *summary, const struct source *source)
{
  if (summary->missing_files.count != 0)
    {
      fputs (missing_files_advice (source), stderr);
      list_files (&summary->missing_files);
    }
  if (matters (summary, total_of (&summary->bare_files)))
    {
      fputs (_("Stacks end in code that switches stacks or has no unwind "
	       "tables.  For tables,\ninstall its debug files or build it "
	       "with -fasynchronous-unwind-tables:\n"),
	     stderr);
      list_files (&summary->bare_files);
    }
  advise (summary, summary->generated,
	  _("of stacks end in generated code, where the frame pointer was in "
	    "doubt.\nJava keeps one with -XX:+PreserveFramePointer."));
  advise (summary, summary->unmapped,
	  _("of stacks end at an address with no known mapping."));
}

static void
advise_on_recording (const struct summary *summary,
		     const struct source *source)
{
  if (!source->vague)
    {
      advise (summary, summary->origins[FROM_ADDRESS],
	      _("of samples have no stack: record with "
		"perf record --call-graph dwarf."));
      if (matters (summary, summary->origins[FROM_CHAIN]))
	fputs (_("The recorder's chains skip or lose the callers of code "
		 "without frame pointers;\nperf record --call-graph dwarf "
		 "does not.\n"),
	       stderr);
    }
  advise (summary, summary->origins[FROM_UNUSABLE_COPY],
	  _("of samples cannot be unwound: that takes the stack pointer and "
	    "program\ncounter of x86_64, i386 or aarch64."));

  uint64_t lost = summary->lost;
  const char *remedy = _("lower perf's -F or raise its -m");
  if (source->sampling)
    remedy = _("lower -F or --stack-size");
  if (lost != 0)
    fprintf (stderr, _("%" PRIu64 " records were lost: %s.\n"), lost, remedy);
}

void
summary_advise (const struct summary *summary, const struct source *source)
{
  if (start_advice (summary, summary->full_copies))
    advise_on_cut (summary, source);
  advise (summary, summary->short_copies,
	  _("of stacks go on past an untouched page or on another stack, "
	    "where no\nlarger copy would reach."));
  advise_on_files (summary, source);
  advise (summary, summary->stops[DWFL_STOP_TOO_DEEP],
	  _("of stacks were too deep: raise --max-frames."));
  advise_on_recording (summary, source);
}
