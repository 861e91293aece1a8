/* Keep the map of a process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _PROCESS_MAP_H
#define _PROCESS_MAP_H 1

#include "process/map-source.h"

/* Replace [MAPPING->start, MAPPING->end) with MAPPING.  Its FILE, if that is
   not missing, gets the module that has its BIAS.  The reference stays the
   caller's.  After an error, the range is as it was, or empty.  */
extern Dwfl_Error __libdwfl_map_add (struct dwfl_tracked *tracked,
				     const struct dwfl_mapping *mapping)
    internal_function;

extern Dwfl_Error __libdwfl_map_remove (struct dwfl_tracked *tracked,
					Dwarf_Addr start, Dwarf_Addr end)
    internal_function;

/* Remove all mappings and modules.  */
extern void __libdwfl_map_clear (struct dwfl_tracked *tracked)
    internal_function;

/* Free the mappings, but leave the modules to dwfl_end.  */
extern void __libdwfl_map_free (struct dwfl_tracked *tracked)
    internal_function;

/* Give the empty map of TO what FROM has.  */
extern Dwfl_Error __libdwfl_map_copy (struct dwfl_tracked *to,
				      struct dwfl_tracked *from)
    internal_function;

/* Return the module that has FILE with BIAS, or NULL.  */
extern Dwfl_Module *__libdwfl_map_module (const struct dwfl_tracked *tracked,
					  const struct dwfl_shared_file *file,
					  Dwarf_Addr bias) internal_function;

/* Like map_find, but first ask the map's source.  */
static inline Dwfl_Error
map_resolve (struct dwfl_tracked *tracked, Dwarf_Addr addr,
	     struct dwfl_mapping **mappingp)
{
  if ((*mappingp = map_find (tracked, addr)) != NULL)
    return DWFL_E_NOERROR;
  Dwfl_Error error = tracked->source->fill_at (tracked, addr);
  *mappingp = map_find (tracked, addr);
  return error;
}

#endif /* process-map.h */
