/* The call frame information of a shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_CFI_H
#define _FILE_CFI_H 1

#include "cfi.h"
#include "files/shared-file.h"

/* With the lock of MOD's file held, store in *FDEP the FDE that SOURCE has for
   ADDR, an address in that file, or NULL.  It may be put in BUFFER.  *CFIP
   gets the file's private CFI that it is from, which is changed by being read,
   and so must never be given to a module.  Besides transient errors, this
   returns DWFL_E_FILE_CHANGED.  */
extern Dwfl_Error
__libdwfl_file_fde (Dwfl_Module *mod, Dwfl_Unwound_Source source,
		    GElf_Addr addr, struct dwarf_fde *buffer, Dwarf_CFI **cfip,
		    struct dwarf_fde **fdep) internal_function;

#endif /* file-cfi.h */
