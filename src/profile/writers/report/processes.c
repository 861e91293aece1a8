/* The parts of a report on who ran.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <libeu.h>
#include <system.h>
#include "../../common/clock.h"
#include "../../common/intern.h"
#include "sections.h"

#define MAX_COMMANDS 8
#define MAX_PROCESSES 10

void
report_commands (FILE *out, const struct profile *profile, uint64_t whole)
{
  struct intern names = { 0 };
  struct heat *heat = xcalloc (profile->n_threads, sizeof *heat);
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const struct profile_entry *entry = &profile->entries[i];
      const char *name = profile->threads[entry->thread].name;
      struct heat *command = &heat[intern (&names, &name, sizeof name, NULL)];
      command->name = name;
      command->total += running_weight (profile, entry);
    }
  qsort (heat, names.count, sizeof *heat, by_total);

  fprintf (out, "\n%s\n", _("Commands"));
  for (size_t i = 0; i < names.count && i < MAX_COMMANDS; i++)
    fprintf (out, "%7.2f%%  %s\n", percent (heat[i].total, whole),
	     heat[i].name);
  intern_clear (&names);
  free (heat);
}

/* Return the CPU time that ENTRY stands for, or 0 if that is not known.  */
static uint64_t
cpu_time (const struct profile_event *event, const struct profile_entry *entry)
{
  if (entry->state != THREAD_RUNNING || !event->timelike)
    return 0;
  if (event->nanoseconds)
    return entry->sum.events;
  /* The kernel keeps the samples of cycles to their frequency.  */
  return (event->frequency != 0
	      ? entry->sum.samples * (SECOND / event->frequency)
	      : 0);
}

/* Return the processes that have samples, the busiest first, and set *COUNT.
   Their SELF is their CPU time.  */
static struct heat *
measure_processes (const struct profile *profile, size_t *count)
{
  struct heat *heat = xcalloc (profile->n_processes, sizeof *heat);
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const struct profile_entry *entry = &profile->entries[i];
      uint32_t id = profile->threads[entry->thread].process;
      heat[id].id = id;
      heat[id].name = profile->processes[id].command;
      heat[id].total += running_weight (profile, entry);
      heat[id].self += cpu_time (&profile->event, entry);
    }

  /* Another profiler's file may know of no process.  */
  *count = 0;
  for (size_t i = 0; i < profile->n_processes; i++)
    if (heat[i].name != NULL && profile->processes[i].pid != 0)
      heat[(*count)++] = heat[i];
  qsort (heat, *count, sizeof *heat, by_total);
  return heat;
}

static void
print_time (FILE *out, uint64_t nanoseconds, bool known)
{
  if (known)
    print_seconds (out, nanoseconds);
  else
    fprintf (out, "%10s", "-");
  putc (' ', out);
}

void
report_processes (FILE *out, const struct profile *profile, uint64_t whole)
{
  size_t count;
  struct heat *heat = measure_processes (profile, &count);
  if (count != 0)
    fprintf (out, "\n%s\n%8s %10s %10s %8s  %s\n", _("Processes"), _("Share"),
	     _("Wall"), _("CPU"), _("PID"), _("Command line"));
  for (size_t i = 0; i < count && i < MAX_PROCESSES; i++)
    {
      const struct profile_process *process = &profile->processes[heat[i].id];
      fprintf (out, "%7.2f%% ", percent (heat[i].total, whole));
      print_time (out, process->lifetime, process->lifetime != 0);
      print_time (out, heat[i].self, heat[i].self != 0 || profile->event.wall);
      fprintf (out, "%8d  ", (int) process->pid);
      print_brief (out, process->command);
      putc ('\n', out);
    }
  if (count > MAX_PROCESSES)
    fprintf (out, _("%39s  and %zu more\n"), "", count - MAX_PROCESSES);
  free (heat);
}
