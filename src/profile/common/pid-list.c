/* A list of process IDs from the command line.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <limits.h>
#include <stdlib.h>
#include <libeu.h>
#include <system.h>
#include "pid-list.h"

void
pid_list_parse (struct pid_list *list, const char *text,
		struct argp_state *state)
{
  char *end;
  for (const char *next = text; next != NULL;
       next = *end == ',' ? end + 1 : NULL)
    {
      long pid = strtol (next, &end, 10);
      if (end == next || pid < 0 || pid >= INT_MAX
	  || (*end != ',' && *end != '\0'))
	argp_error (state, _("'%s' is not a list of process IDs"), text);
      list->at = xrealloc (list->at, (list->count + 1) * sizeof (pid_t));
      list->at[list->count++] = (pid_t) pid;
    }
}

bool
pid_list_has (const struct pid_list *list, pid_t pid)
{
  for (size_t i = 0; i < list->count; i++)
    if (list->at[i] == pid)
      return true;
  return false;
}
