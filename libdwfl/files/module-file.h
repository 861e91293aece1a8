/* Tie a module to its shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _MODULE_FILE_H
#define _MODULE_FILE_H 1

#include "files/shared-file.h"

/* Make a module of DWFL that is not in its list.  Returns NULL for lack of
   memory.  */
extern Dwfl_Module *__libdwfl_module_new (Dwfl *dwfl, const char *name,
					  Dwarf_Addr start, Dwarf_Addr end)
    internal_function;

/* Make sure that MOD, of a tracked Dwfl, has its file.  */
extern Dwfl_Error __libdwfl_module_bind (Dwfl_Module *mod) internal_function;

/* Do as dwfl_process_tracker_find_elf, for MOD of a tracked Dwfl.  */
extern int __libdwfl_find_shared_elf (Dwfl_Module *mod, void **userdata,
				      const char *module_name, Dwarf_Addr base,
				      char **file_name, Elf **elfp)
    internal_function;

/* Fill in MOD's main file from its shared file, or else by the find_elf
   callback.  Only a transient error is returned.  */
extern Dwfl_Error __libdwfl_module_open (Dwfl_Module *mod) internal_function;

/* Store in *ELFP an Elf for FILE that the caller must end, and its malloc'd
   path in *FILE_NAME unless that has one.  FILE_NAME may be NULL.  */
extern Dwfl_Error __libdwfl_hand_out (struct dwfl_shared_file *file,
				      char **file_name, Elf **elfp)
    internal_function;

/* Return what MOD, which has its file, adds to the addresses in that.  */
static inline GElf_Addr
module_bias (const Dwfl_Module *mod)
{
  return mod->main.elf != NULL ? mod->main_bias
			       : mod->low_addr - mod->shared->low;
}

#endif /* module-file.h */
