/* A shared file's DWARF, and its index of inlined calls.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_DWARF_H
#define _FILE_DWARF_H 1

#include "shared-file.h"

/* All of this is used under the file's lock.  */

/* file-dwarf.c.  Left to itself, libdw would open the files that DWARF refers
   to, whatever they are, and map them.  So those are opened as images too.
   None of these Dwarfs has a handler for a lack of memory; see nomem.h.  */

struct file_dwarf
{
  Dwarf *dwarf;	  /* NULL if the file has none.  */
  Dwarf *alt;	  /* What dwz has moved out of it.  */
  Dwarf *package; /* The .dwp file.  */
  bool looked_for_package;
  const char *path; /* Where DWARF was found.  */
};

/* Fill in the zeroed DWARF for MOD's file.  Only a transient error is
   returned.  In any case, close it in the end.  */
extern Dwfl_Error __libdwfl_dwarf_open (struct file_dwarf *dwarf,
					Dwfl_Module *mod) internal_function;
extern void __libdwfl_dwarf_close (struct file_dwarf *dwarf) internal_function;

/* If UNIT is a skeleton, look for the rest of it and set UNIT->split.  Only a
   transient error is returned.  */
extern Dwfl_Error __libdwfl_dwarf_split (struct file_dwarf *dwarf,
					 struct dwfl_shared_file *file,
					 Dwarf_CU *unit) internal_function;

/* Make libdw forget that it has failed to read the line table of UNIT.  */
extern void __libdwfl_dwarf_retry_lines (Dwarf_CU *unit) internal_function;

/* scope-index.c */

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

#endif /* file-dwarf.h */
