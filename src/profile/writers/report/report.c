/* Where the time went, for a terminal.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "../writers.h"
#include "sections.h"

static void
print_heading (FILE *out, const struct profile *profile)
{
  const struct profile_event *event = &profile->event;
  uint64_t samples = profile->total.samples;
  if (samples == 0)
    {
      fprintf (out, "%s\n", _("No samples"));
      return;
    }
  fprintf (out,
	   _("%" PRIu64 " samples of %s, %.2f%% with incomplete stacks\n"),
	   samples, event->name, percent (profile->incomplete, samples));
  if (!event->timelike && profile_by_events (profile))
    fprintf (out, _("Shares are of the %" PRIu64 " %s that they stand for\n"),
	     profile->total.events,
	     strcmp (event->unit, "count") == 0 ? _("events") : event->unit);
}

void
report_write (FILE *out, const struct profile *profile,
	      const struct profile *base)
{
  fprintf (out, _("Profile of %s\n"), profile->title);
  print_heading (out, profile);
  if (base != NULL)
    {
      fprintf (out, _("Compared with %s\n"), base->title);
      print_heading (out, base);
      report_changes (out, profile, base);
      return;
    }
  if (profile->total.samples == 0)
    return;

  uint64_t whole = 0;
  for (size_t i = 0; i < profile->n_entries; i++)
    whole += running_weight (profile, &profile->entries[i]);
  if (profile->event.wall)
    report_states (out, profile);
  else
    report_commands (out, profile, whole);
  report_processes (out, profile, whole);
  if (profile->event.wall)
    report_waits (out, profile);
  if (profile->event.wall && whole != 0)
    fprintf (out, "\n%s\n",
	     _("The shares below are of the time spent running."));
  report_functions (out, profile, whole);
}
