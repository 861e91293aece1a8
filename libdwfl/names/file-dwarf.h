/* Open a shared file's DWARF, and the files that it refers to.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_DWARF_H
#define _FILE_DWARF_H 1

#include "files/shared-file.h"

/* All of this is used under the file's lock.  */

/* Left to itself, libdw would open the files that DWARF refers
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

#endif /* file-dwarf.h */
