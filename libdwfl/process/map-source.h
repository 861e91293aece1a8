/* The two ways of learning a process's map.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _MAP_SOURCE_H
#define _MAP_SOURCE_H 1

#include "process/tracked.h"

struct map_source
{
  /* Whether the map has all executable memory.  If so, it does not depend on
     what has been asked, and a fork's copy is the same map.  */
  bool complete;

  /* Bring into the map what the source knows of [START, END).  */
  Dwfl_Error (*fill) (struct dwfl_tracked *tracked, Dwarf_Addr start,
		      Dwarf_Addr end);

  /* Likewise for just ADDR, which no mapping holds, but faster.  */
  Dwfl_Error (*fill_at) (struct dwfl_tracked *tracked, Dwarf_Addr addr);

  /* Likewise for whatever is the first to end above ADDR.  */
  Dwfl_Error (*fill_next) (struct dwfl_tracked *tracked, Dwarf_Addr addr);
};

/* Events, or a reading of /proc, have given every mapping.  */
extern const struct map_source __libdwfl_map_from_events attribute_hidden;

/* The caller reports modules.  Each gets its file, and mappings over its whole
   extent, when it is first needed.  */
extern const struct map_source __libdwfl_map_from_modules attribute_hidden;

/* Note that the caller has reported MOD, or is freeing it.  */
extern void __libdwfl_map_module_reported (Dwfl_Module *mod) internal_function;
extern void __libdwfl_map_module_freed (Dwfl_Module *mod) internal_function;

#endif /* map-source.h */
