/* Falling back on /proc where the events do not give a whole map.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PROC_MAPS_H
#define PROFILE_PROC_MAPS_H 1

#include "../common/source.h"
#include "threads.h"

struct proc_maps
{
  const struct source *source;
  Dwfl_Process_Tracker *tracker;
  uint32_t losses; /* How many times events were lost.  */
};

/* Before a sample or a fork of LEADER's process, read its map if that is due.
 */
void proc_maps_before (struct proc_maps *maps, struct thread *leader);

/* A stack has ended badly, perhaps because an address is UNMAPPED.  Read the
   map if that may help, and return whether to try again.  */
bool proc_maps_retry (struct proc_maps *maps, struct thread *leader,
		      bool unmapped);

/* Note whether the second try got any further.  */
void proc_maps_retried (struct thread *leader, bool helped);

/* Name LEADER as /proc does.  Returns false if that cannot be done.  */
bool proc_maps_comm (const struct proc_maps *maps, struct thread *leader);

/* Give LEADER, which has none, the command line that /proc has, if any.  */
void proc_maps_command_line (const struct proc_maps *maps,
			     struct thread *leader);

#endif /* proc-maps.h */
