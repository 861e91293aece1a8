/* Test that __libdw_peek_fde finds what __libdw_find_fde does, at each address
   of this program.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include "cfi.h"

/* Return how many addresses in SEGMENT have an FDE.  */
static size_t
compare (Dwarf_CFI *peeked, Dwarf_CFI *kept, const GElf_Phdr *segment)
{
  size_t found = 0;
  for (Dwarf_Addr at = segment->p_vaddr - 1;
       at != segment->p_vaddr + segment->p_memsz + 1; at++)
    {
      struct dwarf_fde buffer, *got = __libdw_peek_fde (peeked, at, &buffer);
      struct dwarf_fde *wanted = __libdw_find_fde (kept, at);
      assert ((got == NULL) == (wanted == NULL));
      if (got == NULL || wanted == NULL)
	continue;
      assert (got->start == wanted->start && got->end == wanted->end);
      assert (got->instructions == wanted->instructions);
      assert (got->instructions_end == wanted->instructions_end);
      assert (got->cie->offset == wanted->cie->offset);
      found++;
    }
  return found;
}

int
main (void)
{
  elf_version (EV_CURRENT);
  int fd = open ("/proc/self/exe", O_RDONLY);
  Elf *elf = elf_begin (fd, ELF_C_READ_MMAP, NULL);
  Dwarf_CFI *peeked = dwarf_getcfi_elf (elf), *kept = dwarf_getcfi_elf (elf);
  if (peeked == NULL || kept == NULL || peeked->search_table == NULL)
    {
      puts ("this machine's programs have no .eh_frame_hdr");
      return 77;
    }

  size_t found = 0;
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr (elf, i, &segment) != NULL; i++)
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
      found += compare (peeked, kept, &segment);
  assert (found > 0 && peeked->fde_tree.root == NULL);

  dwarf_cfi_end (peeked);
  dwarf_cfi_end (kept);
  elf_end (elf);
  close (fd);
  return 0;
}
