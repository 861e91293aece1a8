/* A list of process IDs from the command line.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PID_LIST_H
#define PROFILE_PID_LIST_H 1

#include <argp.h>
#include <stdbool.h>
#include <sys/types.h>

/* All zero when empty.  AT is malloc'd.  */
struct pid_list
{
  pid_t *at;
  size_t count;
};

/* Add the comma-separated IDs in TEXT to LIST, or make a usage error.  */
void pid_list_parse (struct pid_list *list, const char *text,
		     struct argp_state *state);

bool pid_list_has (const struct pid_list *list, pid_t pid);

#endif /* pid-list.h */
