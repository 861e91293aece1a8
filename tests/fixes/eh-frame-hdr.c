/* Test that .eh_frame_hdr is used wherever it lies, and only if it can be.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <dwarf.h>
#include ELFUTILS_HEADER (dw)
#include "system.h"

#define PC 0x1000

struct image
{
  Elf64_Ehdr ehdr;
  Elf64_Phdr phdr;
  Elf64_Shdr shdr[4];
  char names[32];
  struct
  {
    uint8_t version, pointer_encoding, count_encoding, table_encoding;
    uint32_t pointer, count, pc, fde;
  } hdr;
  struct
  {
    uint32_t cie_length, cie_id;
    uint8_t cie[8];
    /* Zero ends a scan, so that only the table finds the FDE.  */
    uint32_t gap_length, gap[3];
    uint32_t fde_length, fde_cie;
    uint64_t start, size;
  } frame;
};

#define AT(member) offsetof (struct image, member)
#define SECTION(name, type, member)                                           \
 (Elf64_Shdr)                                                                 \
 {                                                                            \
  .sh_name = (name), .sh_type = (type), .sh_addr = AT (member),               \
  .sh_offset = AT (member), .sh_size = sizeof image.member                    \
 }

enum layout
{
  HDR_FIRST,
  HDR_LAST,
  NO_SECTIONS
};

static bool
finds_fde (enum layout layout, uint8_t count_encoding, uint8_t table_encoding,
	   bool can_scan)
{
  struct image image = {
    .ehdr = { .e_ident = ELFMAG,
	      .e_type = ET_EXEC,
	      .e_machine = EM_X86_64,
	      .e_phoff = AT (phdr),
	      .e_phnum = 1 },
    .phdr = { .p_type = PT_GNU_EH_FRAME,
	      .p_offset = AT (hdr),
	      .p_vaddr = AT (hdr),
	      .p_filesz = sizeof image.hdr },
    .names = "\0.eh_frame\0.eh_frame_hdr",
    .hdr = { 1, DW_EH_PE_udata4, count_encoding, table_encoding, AT (frame), 1,
	     PC, AT (frame.fde_length) },
    .frame = { .cie_length = can_scan ? 28 : 12,
	       .cie = { 1, 0, 1, 1, 0 },
	       .fde_length = 20,
	       .fde_cie = AT (frame.fde_cie) - AT (frame),
	       .start = PC,
	       .size = 1 },
  };
  image.ehdr.e_ident[EI_CLASS] = ELFCLASS64;
  image.ehdr.e_ident[EI_DATA]
      = BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB;
  image.ehdr.e_ident[EI_VERSION] = EV_CURRENT;
  if (layout != NO_SECTIONS)
    {
      image.ehdr.e_shoff = AT (shdr);
      image.ehdr.e_shnum = 4;
      image.ehdr.e_shstrndx = 3;
      image.shdr[layout == HDR_FIRST ? 1 : 2]
	  = SECTION (11, SHT_PROGBITS, hdr);
      image.shdr[layout == HDR_FIRST ? 2 : 1]
	  = SECTION (1, SHT_PROGBITS, frame);
      image.shdr[3] = SECTION (0, SHT_STRTAB, names);
    }

  Elf *elf = elf_memory ((char *) &image, sizeof image);
  assert (elf != NULL);
  Dwarf_CFI *cfi = dwarf_getcfi_elf (elf);
  Dwarf_Frame *frame = NULL;
  bool found = dwarf_cfi_addrframe (cfi, PC, &frame) == 0;
  free (frame);
  dwarf_cfi_end (cfi);
  elf_end (elf);
  return found;
}

int
main (void)
{
  const uint8_t udata4 = DW_EH_PE_udata4, omit = DW_EH_PE_omit;

  elf_version (EV_CURRENT);
  for (enum layout layout = HDR_FIRST; layout <= NO_SECTIONS; layout++)
    {
      assert (finds_fde (layout, udata4, udata4, false));

      /* No table, as when the linker met CFI that it could not sort.  */
      assert (finds_fde (layout, omit, omit, true));
      assert (!finds_fde (layout, omit, omit, false));

      /* Entries of varying size, and a table too big for its section.  */
      assert (finds_fde (layout, udata4, DW_EH_PE_datarel | DW_EH_PE_sleb128,
			 true));
      assert (finds_fde (layout, udata4, DW_EH_PE_udata8, true));
    }
  return 0;
}
