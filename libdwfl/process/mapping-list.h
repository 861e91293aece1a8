/* The executable memory of a process, as a sorted array.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _MAPPING_LIST_H
#define _MAPPING_LIST_H 1

#include "rules/rule-cache.h"

/* A range of executable memory, of one of three kinds:
   - with MODULE and that module's file in FILE;
   - with a missing FILE, to which it then holds a reference of its own;
   - anonymous, with neither.
   A caller's module whose file was not found has mappings with no FILE.  */
struct dwfl_mapping
{
  Dwarf_Addr start;
  Dwarf_Addr end;

  /* The unwinder's note of the file's tables, and of the address that their
     keys count from.  */
  struct packed_tables tables;
  Dwarf_Addr origin;

  Dwarf_Addr bias;
  struct dwfl_shared_file *file;
  Dwfl_Module *module;
  Dwarf_Off offset;
  uint64_t inode;
};

/* Sorted and disjoint mappings.  It starts zeroed, and must not be moved.  */
struct mapping_list
{
  struct dwfl_mapping *items;
  size_t count;
  size_t room;
  size_t front;		      /* Room that is allocated before ITEMS.  */
  struct dwfl_mapping few[6]; /* ITEMS, while they fit.  */
};

/* Return the index of the first mapping that ends above ADDR.  */
static inline size_t
mappings_search (const struct mapping_list *list, Dwarf_Addr addr)
{
  /* Written so that it compiles to conditional moves.  */
  const struct dwfl_mapping *mappings = list->items;
  size_t first = 0, count = list->count;
  for (; count > 12; count -= count / 2)
    first += mappings[first + count / 2 - 1].end <= addr ? count / 2 : 0;

  /* These loads do not wait for each other, so their cache misses overlap.  */
  size_t found = first;
  for (size_t i = first; i < first + count; i++)
    found += mappings[i].end <= addr;
  return found;
}

static inline struct dwfl_mapping *
mappings_find (const struct mapping_list *list, Dwarf_Addr addr)
{
  size_t i = mappings_search (list, addr);
  return (i < list->count && list->items[i].start <= addr ? &list->items[i]
							  : NULL);
}

/* Make sure that MORE mappings can be added.  */
extern Dwfl_Error __libdwfl_mappings_reserve (struct mapping_list *list,
					      size_t more) internal_function;

/* Put the COUNT mappings at ADDED in place of those in [FIRST, LAST).  There
   must be room.  */
extern void __libdwfl_mappings_splice (struct mapping_list *list, size_t first,
				       size_t last,
				       const struct dwfl_mapping *added,
				       size_t count) internal_function;

extern void __libdwfl_mappings_clear (struct mapping_list *list)
    internal_function;

#endif /* mapping-list.h */
