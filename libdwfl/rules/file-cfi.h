/* The call frame information of a shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_CFI_H
#define _FILE_CFI_H 1

#include "cfi.h"
#include "files/shared-file.h"

/* An ELF file with one section, on which libdw is begun.  It is then given the
   section's real contents.  */
struct stand_in
{
  Elf32_Ehdr ehdr;
  Elf32_Shdr shdrs[3];
  char names[16];
};

#define STAND_IN(section)                                                     \
 {                                                                            \
  .ehdr = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32,      \
			 HOST_ELFDATA, EV_CURRENT },                          \
	    .e_shoff = offsetof (struct stand_in, shdrs),                     \
	    .e_shnum = 3,                                                     \
	    .e_shstrndx = 1 },                                                \
  .shdrs[1] = { .sh_type = SHT_STRTAB,                                        \
		.sh_offset = offsetof (struct stand_in, names),               \
		.sh_size = sizeof (section) + 1 },                            \
  .shdrs[2] = { .sh_name = 1, .sh_type = SHT_PROGBITS, .sh_size = 1 },        \
  .names = "\0" section                                                       \
 }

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
