/* Give modules an Elf for a shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_ELF_H
#define _FILE_ELF_H 1

#include "files/shared-file.h"

/* Return DWFL_E_FILE_CHANGED unless ELF has FILE's size and first bytes.  */
extern Dwfl_Error
__libdwfl_file_check_elf (const struct dwfl_shared_file *file, Elf *elf)
    internal_function;

/* Let modules be given ELF, a caller's view of FILE, unless they already get
   another or it is not fit for that.  */
extern void __libdwfl_file_offer_elf (struct dwfl_shared_file *file, Elf *elf)
    internal_function;

/* Store in *ELFP an Elf for FILE that the caller must end.  */
extern Dwfl_Error __libdwfl_file_getelf (struct dwfl_shared_file *file,
					 Elf **elfp) internal_function;

/* Whether ELF is the one that FILE's modules share.  This takes no lock.  */
extern bool __libdwfl_file_shares_elf (const struct dwfl_shared_file *file,
				       const Elf *elf) internal_function;

#endif /* file-elf.h */
