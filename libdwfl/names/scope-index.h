/* Index DWARF's units, functions and inlined calls by address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _SCOPE_INDEX_H
#define _SCOPE_INDEX_H 1

#include "files/shared-file.h"

#define NO_SCOPE UINT32_MAX

/* A DIE that has code: a unit, a function, or a call inlined in one.  */
struct scope
{
  void *die;	   /* As in Dwarf_Die.addr.  */
  uint32_t parent; /* What an inlined call is in, or NO_SCOPE.  */
  uint32_t depth;  /* How many parents there are in all.  */
};

/* Finds the scope of an address.  It starts zeroed.  */
struct scope_index
{
  struct scope *scopes;
  size_t nscopes, scopes_room;
  struct scope_range *ranges;
  size_t nranges, ranges_room;
};

/* Fill INDEX with the units of DWARF, or with what is in UNIT.  Damaged DWARF
   gives fewer scopes.  They return false for lack of memory, and then INDEX
   is empty.  */
extern bool __libdwfl_index_units (struct scope_index *index,
				   struct dwfl_shared_file *file, Dwarf *dwarf)
    internal_function;
extern bool __libdwfl_index_functions (struct scope_index *index,
				       struct dwfl_shared_file *file,
				       Dwarf_CU *unit) internal_function;

/* Return the number of the innermost scope at ADDR, or NO_SCOPE.  */
extern uint32_t __libdwfl_find_scope (const struct scope_index *index,
				      GElf_Addr addr) internal_function;

extern void __libdwfl_index_clear (struct scope_index *index)
    internal_function;

#endif /* scope-index.h */
