/* Test that a symbol name without a terminator is refused.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <stddef.h>
#include <string.h>
#include ELFUTILS_HEADER (dwfl)
#include "system.h"

struct image
{
  Elf64_Ehdr ehdr;
  Elf64_Shdr shdr[3];
  Elf64_Sym symbols[3];
  char strings[8];
};

#define AT(member) offsetof (struct image, member)

int
main (void)
{
  struct image image = {
    .ehdr
    = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
		     BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB,
		     EV_CURRENT },
	.e_type = ET_REL,
	.e_shoff = AT (shdr),
	.e_shnum = 3,
	.e_shstrndx = 2 },
    .shdr[1] = { .sh_type = SHT_SYMTAB,
		 .sh_offset = AT (symbols),
		 .sh_size = sizeof image.symbols,
		 .sh_link = 2,
		 .sh_entsize = sizeof (Elf64_Sym) },
    .shdr[2] = { .sh_type = SHT_STRTAB,
		 .sh_offset = AT (strings),
		 .sh_size = sizeof image.strings },
    .symbols = { { 0 }, { .st_name = 1 }, { .st_name = 5 } },
    .strings = { 0, 'o', 'n', 'e', 0, 't', 'w', 'o' },
  };

  static const Dwfl_Callbacks callbacks;
  Dwfl *dwfl = dwfl_begin (&callbacks);
  Dwfl_Module *mod = dwfl_report_offline_memory (
      dwfl, "image", "image", (char *) &image, sizeof image);
  assert (dwfl_module_getsymtab (mod) == 3);

  GElf_Sym sym;
  const char *name = dwfl_module_getsym (mod, 1, &sym, NULL);
  assert (name != NULL && strcmp (name, "one") == 0);
  assert (dwfl_module_getsym (mod, 2, &sym, NULL) == NULL);
  dwfl_end (dwfl);
  return 0;
}
