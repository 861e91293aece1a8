/* Test that dwarf_next_cfi reads nothing outside its section.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <dwarf.h>
#include ELFUTILS_HEADER (dw)

static const unsigned char ident[EI_NIDENT]
    = { [EI_CLASS] = ELFCLASS64, [EI_DATA] = ELFDATA2LSB };

/* Parse a CIE that ends at END with the SIZE bytes of its augmentation
   DATA.  */
static int
parse_cie (char *end, const char *augmentation, const char *data, size_t size)
{
  char cie[64] = { [8] = 1 };
  char *p = stpcpy (cie + 9, augmentation) + 1;
  *p++ = 1; /* Code alignment.  */
  *p++ = 1; /* Data alignment.  */
  *p++ = 0; /* Return address register.  */
  *p++ = size;
  size_t total = (char *) mempcpy (p, data, size) - cie;
  cie[0] = total - 4;

  Elf_Data section
      = { .d_buf = memcpy (end - total, cie, total), .d_size = total };
  Dwarf_Off next;
  Dwarf_CFI_Entry entry;
  return dwarf_next_cfi (ident, &section, true, 0, &next, &entry);
}

int
main (void)
{
  /* One page between two that fault.  */
  size_t size = sysconf (_SC_PAGESIZE);
  char *page
      = mmap (NULL, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert (page != MAP_FAILED);
  page += size;
  int result = mprotect (page, size, PROT_READ | PROT_WRITE);
  assert (result == 0);
  char *end = page + size;

  assert (parse_cie (end, "zPLR", "\x03....\x03\x03", 7) == 0);
  assert (parse_cie (end, "zL", "", 0) == -1);
  assert (parse_cie (end, "zP", "", 0) == -1);
  assert (parse_cie (end, "zRL", "", 0) == -1);
  assert (parse_cie (end, "zPL", "\x04", 1) == -1);

  /* A DW_EH_PE_uleb128 personality ends at a byte without the top bit.  */
  assert (parse_cie (end, "zPR", "\x01\x7f\x83", 3) == 0);
  assert (parse_cie (end, "zPR", "\x01\x80\x80\x01", 4) == -1);

  /* An offset that wraps around, as a damaged .eh_frame_hdr may give.  */
  Elf_Data section = { .d_buf = page, .d_size = size };
  Dwarf_Off next;
  Dwarf_CFI_Entry entry;
  assert (dwarf_next_cfi (ident, &section, true, -4, &next, &entry) == 1);
  return 0;
}
