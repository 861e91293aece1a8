/* The call frame information of generated code.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "eblperf.h"
#include "rules/code-cfi.h"

bool internal_function
__libdwfl_code_cfi_begin (struct code_cfi *table, const Dwfl_Code *code,
			  Ebl *ebl)
{
  table->stand_in = (struct stand_in) STAND_IN (".eh_frame");
  table->elf = elf_memory ((char *) &table->stand_in, sizeof table->stand_in);
  Dwarf_CFI *cfi = table->cfi = INTUSE (dwarf_getcfi_elf) (table->elf);
  if (cfi == NULL)
    {
      elf_end (table->elf);
      return false;
    }

  cfi->data->d.d_buf = (void *) code->eh_frame;
  cfi->data->d.d_size = code->eh_frame_size;
  cfi->frame_vaddr = code->eh_frame_address;
  cfi->e_ident = memcpy (table->ident, cfi->e_ident, EI_NIDENT);
  table->ident[EI_CLASS]
      = ebl_perf_arch (ebl)->word_size == 4 ? ELFCLASS32 : ELFCLASS64;
  cfi->other_byte_order = HOST_ELFDATA != ELFDATA2LSB;
  cfi->e_machine = ebl_get_elfmachine (ebl);
  cfi->ebl = ebl;
  return true;
}

void internal_function
__libdwfl_code_cfi_end (struct code_cfi *table)
{
  table->cfi->ebl = NULL;
  INTUSE (dwarf_cfi_end) (table->cfi);
  elf_end (table->elf);
}
