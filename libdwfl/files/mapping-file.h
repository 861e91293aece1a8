/* Find the file that a process has mapped, and never another.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _MAPPING_FILE_H
#define _MAPPING_FILE_H 1

#include "files/shared-file.h"

/* Get a reference to the file of MAPPING in DWFL's process: a missing one if
   it is not found, and NULL if it turns out to be no ELF file.  TASK is the
   thread under which /proc shows that process, or 0 if it does not.  */
extern Dwfl_Error __libdwfl_mapping_file (Dwfl *dwfl, pid_t task,
					  const Dwfl_Mapping *mapping,
					  struct dwfl_shared_file **filep)
    internal_function;

#endif /* mapping-file.h */
