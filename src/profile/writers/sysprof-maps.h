/* The mappings of one process, as a Sysprof capture describes them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SYSPROF_MAPS_H
#define PROFILE_SYSPROF_MAPS_H 1

#include "../common/stack.h"
#include "capture.h"

struct map_list
{
  struct written_map *at;
  size_t count;
};

/* This starts zeroed.  */
struct sysprof_maps
{
  struct map_list current; /* In order of address.  */
  struct map_list files;   /* All that the process has had.  */
  bool moved;		   /* Some are not at their true addresses.  */
};

/* Write those mappings of STACK's process that MAPS does not list.  */
void sysprof_maps_update (struct sysprof_maps *maps, struct capture *capture,
			  const struct stack *stack);

/* Add to CAPTURE's frame the first COUNT addresses of STACK.  */
void sysprof_maps_put_stack (const struct sysprof_maps *maps,
			     struct capture *capture,
			     const struct stack *stack, size_t count);

void sysprof_maps_free (struct sysprof_maps *maps);

#endif /* sysprof-maps.h */
