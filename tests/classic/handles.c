/* Do to a module's Elf what any program may.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "ask.h"

static Elf_Scn *
find_eh_frame (Elf *elf, GElf_Shdr *shdr)
{
  size_t names;
  REQUIRE (elf_getshdrstrndx (elf, &names) == 0);
  Elf_Scn *scn = NULL;
  do
    REQUIRE (gelf_getshdr (scn = elf_nextscn (elf, scn), shdr) != NULL);
  while (strcmp (elf_strptr (elf, names, shdr->sh_name), ".eh_frame") != 0);
  return scn;
}

void
scribble (const char *path)
{
  struct subject subject;
  GElf_Shdr shdr;
  subject_begin (&subject, path);
  find_eh_frame (subject.elf, &shdr);
  for (int way = 0; way < 4; way++)
    {
      Dwfl *dwfl = begin_dwfl (false);
      Dwfl_Module *mod = dwfl_report_elf (dwfl, path, path, -1, 0, true);
      REQUIRE (mod != NULL && dwfl_report_end (dwfl, NULL, NULL) == 0);
      Dwarf_Addr address = shdr.sh_addr, bias;
      GElf_Sym sym;
      Elf *elf = NULL;
      if (way == 0)
	elf = dwfl_module_getelf (mod, &bias);
      else if (way == 1)
	elf = dwarf_getelf (dwfl_module_getdwarf (mod, &bias));
      else if (way == 2)
	dwfl_module_getsym_info (mod, 1, &sym, &address, NULL, &elf, NULL);
      Elf_Data *data = elf_getdata (
	  way < 3 ? find_eh_frame (elf, &shdr)
		  : dwfl_module_address_section (mod, &address, &bias),
	  NULL);
      REQUIRE (data != NULL);
      say ("scribble over %d\n", *(char *) data->d_buf);
      memset (data->d_buf, 0, data->d_size);
      dwfl_end (dwfl);
    }
  subject_end (&subject);
}

static __thread Elf *held;

void
hold_elf (const char *path)
{
  struct subject subject;
  Dwarf_Addr bias;
  subject_begin (&subject, path);
  Elf *elf = dwarf_getelf (dwfl_module_getdwarf (subject.mod, &bias));
  REQUIRE (elf != NULL && elf_cntl (elf, ELF_C_FDREAD) == 0);
  held = elf_begin (-1, ELF_C_READ_MMAP_PRIVATE, elf);
  REQUIRE (held == elf);
  subject_end (&subject);
}

void
release_elf (void)
{
  uint32_t hash = 0;
  for (Elf_Scn *scn = NULL; (scn = elf_nextscn (held, scn)) != NULL;)
    {
      const Elf_Data *data = elf_getdata (scn, NULL);
      for (size_t i = 0; data->d_buf != NULL && i < data->d_size; i++)
	hash = hash * 33 + ((unsigned char *) data->d_buf)[i];
    }
  say ("held %" PRIx32 "\n", hash);
  REQUIRE (elf_end (held) == 0);
}
