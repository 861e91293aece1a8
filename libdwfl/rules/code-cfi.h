/* The call frame information of generated code.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CODE_CFI_H
#define _CODE_CFI_H 1

#include "rules/file-cfi.h"

struct code_cfi
{
  Dwarf_CFI *cfi;
  Elf *elf;
  struct stand_in stand_in;
  unsigned char ident[EI_NIDENT];
};

/* Make TABLE, which must not move, read the unwind table of CODE, which is for
   EBL's machine.  Returns false for lack of memory.  */
extern bool __libdwfl_code_cfi_begin (struct code_cfi *table,
				      const Dwfl_Code *code, Ebl *ebl)
    internal_function;

extern void __libdwfl_code_cfi_end (struct code_cfi *table) internal_function;

#endif /* code-cfi.h */
