/* The executable memory of a tracked process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _PROCESS_MAP_H
#define _PROCESS_MAP_H 1

#include "shared-file.h"

/* Return the index of the first mapping that ends above ADDR.  */
static inline size_t
map_search (const struct dwfl_tracked *tracked, Dwarf_Addr addr)
{
  /* Written so that it compiles to conditional moves.  */
  const struct dwfl_mapping *mappings = tracked->mappings;
  size_t first = 0, count = tracked->nmappings;
  for (; count > 12; count -= count / 2)
    first += mappings[first + count / 2 - 1].end <= addr ? count / 2 : 0;

  /* These loads do not wait for each other, so their cache misses overlap.  */
  size_t found = first;
  for (size_t i = first; i < first + count; i++)
    found += mappings[i].end <= addr;
  return found;
}

static inline struct dwfl_mapping *
map_find (const struct dwfl_tracked *tracked, Dwarf_Addr addr)
{
  size_t i = map_search (tracked, addr);
  return (i < tracked->nmappings && tracked->mappings[i].start <= addr
	      ? &tracked->mappings[i]
	      : NULL);
}

/* process-map.c */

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

/* Like map_find, but also consider modules that have no mapping yet.  */
extern Dwfl_Error __libdwfl_map_resolve (struct dwfl_tracked *tracked,
					 Dwarf_Addr addr,
					 struct dwfl_mapping **mappingp)
    internal_function;

/* mapping-file.c */

/* Get a reference to the file of MAPPING in TRACKED's process: a missing one
   if it is not found, and NULL if it turns out to be no ELF file.  */
extern Dwfl_Error __libdwfl_mapping_file (struct dwfl_tracked *tracked,
					  const Dwfl_Mapping *mapping,
					  struct dwfl_shared_file **filep)
    internal_function;

/* dwfl_process_tracker_report_mmap.c */

extern Dwfl_Error __libdwfl_map_report (struct dwfl_tracked *tracked,
					const Dwfl_Mapping *mapping)
    internal_function;

/* Try debuginfod, if that is allowed, for the missing file of MAPPING.  The
   map may change.  */
extern Dwfl_Error __libdwfl_map_fetch (struct dwfl_tracked *tracked,
				       const struct dwfl_mapping *mapping)
    internal_function;

/* dwfltab.c */

extern struct dwfl_tracked *
__libdwfl_dwfltab_find (Dwfl_Process_Tracker *tracker, pid_t pid)
    internal_function;
extern Dwfl_Error __libdwfl_dwfltab_add (struct dwfl_tracked *tracked,
					 pid_t pid) internal_function;

/* dwfl_process_tracker_report.c */

/* Get PID's process, adding it if need be.  A new one is filled from /proc if
   LOOK is true and the tracker's options allow it.  */
extern Dwfl_Error __libdwfl_process (Dwfl_Process_Tracker *tracker, pid_t pid,
				     bool look, struct dwfl_tracked **trackedp)
    internal_function;

extern Dwfl_Error __libdwfl_add_thread (struct dwfl_tracked *tracked,
					pid_t tid) internal_function;

/* dwfl_process_tracker_report_proc.c */

extern Dwfl_Error __libdwfl_read_proc (struct dwfl_tracked *tracked)
    internal_function;

/* Report each line of TEXT, which is in the format of /proc/PID/maps and is
   overwritten.  */
extern Dwfl_Error __libdwfl_report_maps (struct dwfl_tracked *tracked,
					 char *text) internal_function;

#endif /* process-map.h */
