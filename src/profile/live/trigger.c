/* The events of the kernel that can trigger samples, by name.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libeu.h"
#include "system.h"
#include "tracepoint.h"
#include "trigger.h"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name

static const struct trigger
{
  const char *name;
  unsigned int type;
  unsigned int config;
} triggers[] = {
  { "cycles", HARDWARE (CPU_CYCLES) },
  { "ref-cycles", HARDWARE (REF_CPU_CYCLES) },
  { "instructions", HARDWARE (INSTRUCTIONS) },
  { "branches", HARDWARE (BRANCH_INSTRUCTIONS) },
  { "branch-misses", HARDWARE (BRANCH_MISSES) },
  { "cache-references", HARDWARE (CACHE_REFERENCES) },
  { "cache-misses", HARDWARE (CACHE_MISSES) },
  { "cpu-clock", SOFTWARE (CPU_CLOCK) },
  { "task-clock", SOFTWARE (TASK_CLOCK) },
  { "page-faults", SOFTWARE (PAGE_FAULTS) },
  { "minor-faults", SOFTWARE (PAGE_FAULTS_MIN) },
  { "major-faults", SOFTWARE (PAGE_FAULTS_MAJ) },
  { "context-switches", SOFTWARE (CONTEXT_SWITCHES) },
  { "cpu-migrations", SOFTWARE (CPU_MIGRATIONS) },
  { NULL, 0, 0 },
};

static const struct trigger *
find_trigger (const char *name, size_t length)
{
  for (const struct trigger *t = triggers; t->name != NULL; t++)
    if (strlen (t->name) == length && memcmp (t->name, name, length) == 0)
      return t;
  return NULL;
}

bool
select_trigger (struct perf_event_attr *attr, const char *name)
{
  size_t length = strlen (name);
  attr->exclude_kernel = length > 2 && strcmp (name + length - 2, ":u") == 0;
  if (attr->exclude_kernel)
    length -= 2;

  const struct trigger *known = find_trigger (name, length);
  if (known != NULL)
    {
      attr->type = known->type;
      attr->config = known->config;
      return true;
    }

  if (name[0] == 'r' && length > 1
      && strspn (name + 1, "0123456789abcdefABCDEF") == length - 1)
    {
      attr->type = PERF_TYPE_RAW;
      attr->config = strtoull (name + 1, NULL, 16);
      return true;
    }

  /* What follows a known name would be one of perf's modifiers.  */
  size_t first = strcspn (name, ":");
  if (first < length && find_trigger (name, first) == NULL)
    {
      char *plain = xstrndup (name, length);
      long id = tracepoint_id (plain);
      free (plain);
      attr->type = PERF_TYPE_TRACEPOINT;
      attr->config = id;
      return id >= 0;
    }

  error (0, 0, _("unknown event '%s'; these are known:"), name);
  for (const struct trigger *t = triggers; t->name != NULL; t++)
    fprintf (stderr, "  %s\n", t->name);
  fputs (_("  rHEX (a code of the processor's)\n"), stderr);
  fputs (_("  SUBSYSTEM:NAME (a tracepoint)\n"), stderr);
  return false;
}

bool
trigger_is_clock (const struct perf_event_attr *attr)
{
  return (attr->type == PERF_TYPE_SOFTWARE
	  && (attr->config == PERF_COUNT_SW_CPU_CLOCK
	      || attr->config == PERF_COUNT_SW_TASK_CLOCK));
}

bool
trigger_is_timelike (const struct perf_event_attr *attr)
{
  return (trigger_is_clock (attr)
	  || (attr->type == PERF_TYPE_HARDWARE
	      && (attr->config == PERF_COUNT_HW_CPU_CYCLES
		  || attr->config == PERF_COUNT_HW_REF_CPU_CYCLES)));
}

bool
trigger_is_steady (const struct perf_event_attr *attr)
{
  return (attr->freq
	  && (trigger_is_timelike (attr)
	      || (attr->type == PERF_TYPE_HARDWARE
		  && attr->config == PERF_COUNT_HW_INSTRUCTIONS)));
}

bool
trigger_needs_kernel (const struct perf_event_attr *attr)
{
  return (attr->type == PERF_TYPE_TRACEPOINT
	  || (attr->type == PERF_TYPE_SOFTWARE
	      && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES
		  || attr->config == PERF_COUNT_SW_CPU_MIGRATIONS)));
}
