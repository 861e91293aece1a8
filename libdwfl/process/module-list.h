/* Add and remove the modules that follow a process's mappings.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _MODULE_LIST_H
#define _MODULE_LIST_H 1

#include "process/tracked.h"

/* Values for Dwfl_Module.mapped, which is 0 while a module has no part in its
   process's map.  */
enum
{
  /* Its mappings only repeat its extent, and can be made again.  */
  MAPPED_BY_EXTENT = 1,
  /* Events have made or changed its mappings, and it ends with the last.  */
  MAPPED_BY_EVENTS,
};

/* Give DWFL a module for FILE with BIAS.  Returns NULL for lack of memory.  */
extern Dwfl_Module *__libdwfl_add_module (Dwfl *dwfl,
					  struct dwfl_shared_file *file,
					  Dwarf_Addr bias) internal_function;

/* Free MOD, which has no mappings.  */
extern void __libdwfl_remove_module (Dwfl_Module *mod) internal_function;

/* Let MOD's Dwfl keep the back end that it may have borrowed from MOD.  */
extern void __libdwfl_leave_backend (Dwfl_Module *mod) internal_function;

#endif /* module-list.h */
