/* The events of the kernel that can trigger samples, by name.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"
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

bool
select_trigger (struct perf_event_attr *attr, const char *name)
{
  size_t length = strlen (name);
  attr->exclude_kernel = length > 2 && strcmp (name + length - 2, ":u") == 0;
  if (attr->exclude_kernel)
    length -= 2;

  for (const struct trigger *t = triggers; t->name != NULL; t++)
    if (strlen (t->name) == length && memcmp (t->name, name, length) == 0)
      {
	attr->type = t->type;
	attr->config = t->config;
	return true;
      }

  if (name[0] == 'r' && length > 1
      && strspn (name + 1, "0123456789abcdefABCDEF") == length - 1)
    {
      attr->type = PERF_TYPE_RAW;
      attr->config = strtoull (name + 1, NULL, 16);
      return true;
    }

  error (0, 0, _("unknown event '%s'; these are known:"), name);
  for (const struct trigger *t = triggers; t->name != NULL; t++)
    fprintf (stderr, "  %s\n", t->name);
  fputs (_("  rHEX (a code of the processor's)\n"), stderr);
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
trigger_is_steady (const struct perf_event_attr *attr)
{
  return (attr->freq
	  && (trigger_is_clock (attr)
	      || (attr->type == PERF_TYPE_HARDWARE
		  && (attr->config == PERF_COUNT_HW_CPU_CYCLES
		      || attr->config == PERF_COUNT_HW_REF_CPU_CYCLES
		      || attr->config == PERF_COUNT_HW_INSTRUCTIONS))));
}

bool
trigger_needs_kernel (const struct perf_event_attr *attr)
{
  return (attr->type == PERF_TYPE_SOFTWARE
	  && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES
	      || attr->config == PERF_COUNT_SW_CPU_MIGRATIONS));
}
