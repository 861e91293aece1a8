/* Find a library that is mapped from inside another file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _MAPPING_ARCHIVE_H
#define _MAPPING_ARCHIVE_H 1

#include "files/elftab.h"

/* FD, called NAME, is no ELF file.  Store in *FILEP the one inside it whose
   code MAPPING has.  Returns DWFL_E_BADELF if there is none.  */
extern Dwfl_Error __libdwfl_archive_member (struct elftab *elftab,
					    const char *name, int fd,
					    const Dwfl_Mapping *mapping,
					    struct dwfl_shared_file **filep)
    internal_function;

#endif /* mapping-archive.h */
