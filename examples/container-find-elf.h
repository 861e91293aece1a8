/* A custom find_elf callback that looks inside containers.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef CONTAINER_FIND_ELF_H
#define CONTAINER_FIND_ELF_H 1

#include <elfutils/libdwfl.h>

/* For Dwfl_Callbacks.find_elf, of a tracker.  */
extern int container_find_elf (Dwfl_Module *mod, void **userdata,
			       const char *module_name, Dwarf_Addr base,
			       char **file_name, Elf **elfp);

/* Tell that callback whose modules DWFL has.  Call this once they have been
   reported.  It takes over their user data.  */
extern void container_set_pid (Dwfl *dwfl, pid_t pid);

#endif /* container-find-elf.h */
