/* Change mappings, and with them what they refer to.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _MAP_SPLICE_H
#define _MAP_SPLICE_H 1

#include "process/module-list.h"

/* Put the COUNT mappings at ADDED in place of those in [FIRST, LAST).  There
   must be room.  */
extern void __libdwfl_map_splice (struct dwfl_tracked *tracked, size_t first,
				  size_t last,
				  const struct dwfl_mapping *added,
				  size_t count) internal_function;

/* Drop the mappings for which DROP returns true, but free no module.  One
   that is left with none has no part in the map again.  */
extern void __libdwfl_map_drop (struct dwfl_tracked *tracked,
				bool (*drop) (const struct dwfl_mapping *,
					      const void *),
				const void *arg) internal_function;

#endif /* map-splice.h */
