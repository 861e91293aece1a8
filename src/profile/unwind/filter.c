/* Choosing the samples that the user wants to see.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include "../common/event-name.h"
#include "filter.h"

bool
filter_names_counter (const char *name, const struct counter *counter)
{
  char *end;
  unsigned long number = strtoul (name, &end, 10);
  if (end != name && *end == '\0')
    return number == counter->index + 1;

  /* perf adds modifiers and terms to a name: cycles:u, cpu-clock/freq=99/.
     On some machines it puts the kind of core first: cpu_core/cycles/.  */
  size_t length = strlen (name);
  const char *slash = strchr (counter->name, '/');
  const char *starts[] = { counter->name, slash != NULL ? slash + 1 : "" };
  for (size_t i = 0; i < 2; i++)
    if (strncmp (starts[i], name, length) == 0
	&& strchr (":/", starts[i][length]) != NULL)
      return true;

  /* The event of one kind of core stands for that of all.  */
  char *plain = event_name_without_pmu (name);
  bool same = strcmp (plain, counter->name) == 0;
  free (plain);
  return same;
}

bool
filter_accepts_thread (const struct filter *filter, pid_t pid,
		       const char *comm, const char *process_comm)
{
  if (filter->comm != NULL && fnmatch (filter->comm, comm, 0) != 0
      && fnmatch (filter->comm, process_comm, 0) != 0)
    return false;
  return filter->pids.count == 0 || pid_list_has (&filter->pids, pid);
}
