/* Test reading a damaged ELF image from a process's memory.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include ELFUTILS_HEADER (dwfl)
#include "system.h"

struct image
{
  Elf64_Ehdr ehdr;
  Elf64_Phdr phdr[2];
};

/* Can libdwfl read IMAGE, when it finds it mapped in this process?  */
static bool
readable (const struct image *image)
{
  size_t size = sysconf (_SC_PAGESIZE);
  struct image *page = mmap (NULL, size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert (page != MAP_FAILED);
  *page = *image;

  static const Dwfl_Callbacks callbacks;
  Dwfl *dwfl = dwfl_begin (&callbacks);
  char name[32], *file_name = NULL;
  sprintf (name, "[vdso: %d]", (int) getpid ());
  Elf *elf = NULL;
  dwfl_linux_proc_find_elf (dwfl_report_module (dwfl, name, 0, 1), NULL, name,
			    (uintptr_t) page, &file_name, &elf);
  bool found = elf != NULL;
  elf_end (elf);
  dwfl_end (dwfl);
  munmap (page, size);
  return found;
}

int
main (void)
{
  const struct image good = {
    .ehdr
    = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
		     BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB,
		     EV_CURRENT },
	.e_phoff = offsetof (struct image, phdr),
	.e_phentsize = sizeof (Elf64_Phdr),
	.e_phnum = 2 },
    .phdr[1]
    = { .p_type = PT_LOAD, .p_filesz = sizeof good, .p_memsz = sizeof good },
  };
  elf_version (EV_CURRENT);
  assert (readable (&good));

  /* The end of the program headers wraps around to 0.  */
  struct image image = good;
  image.ehdr.e_phnum = 0xfff0;
  image.ehdr.e_phoff = -(Elf64_Off) (0xfff0 * sizeof (Elf64_Phdr));
  assert (!readable (&image));

  /* The contents have no room for the ELF header.  */
  image = good;
  image.phdr[1].p_filesz = 16;
  assert (!readable (&image));

  /* The last segment gives the size, and another starts beyond that.  */
  image = good;
  image.phdr[0] = (Elf64_Phdr){
    .p_type = PT_LOAD, .p_offset = 0x100000, .p_vaddr = 0x100000, .p_filesz = 1
  };
  assert (readable (&image));
  return 0;
}
