/* The files that perf inject --jit makes, one for each function.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <fnmatch.h>
#include <system.h>
#include "jit-injected.h"

/* They go by their sections, since what they have of program headers, if
   anything, differs with the release of perf and does not fit those.  */

bool
jit_is_injected (const char *name)
{
  return name != NULL
	 && fnmatch ("jitted-[0-9]*-[0-9]*.so", xbasename (name), 0) == 0;
}

static const char *
function_name (Elf *elf, Elf_Data *symbols, size_t strings)
{
  GElf_Sym sym;
  for (int i = 0; gelf_getsym (symbols, i, &sym) != NULL; i++)
    if (GELF_ST_TYPE (sym.st_info) == STT_FUNC)
      return elf_strptr (elf, strings, sym.st_name);
  return NULL;
}

bool
jit_injected_begin (struct jit_injected *file, int fd, Dwarf_Addr entry,
		    Dwfl_Code *code)
{
  Elf *elf = elf_begin (fd, ELF_C_READ, NULL);
  *file = (struct jit_injected){ .fd = fd, .elf = elf };
  *code = (Dwfl_Code){ .start = entry };
  size_t names;
  if (elf_getshdrstrndx (elf, &names) != 0)
    return false;

  for (Elf_Scn *scn = NULL; (scn = elf_nextscn (elf, scn)) != NULL;)
    {
      GElf_Shdr shdr;
      const char *name;
      Elf_Data *data;
      if (gelf_getshdr (scn, &shdr) == NULL
	  || (name = elf_strptr (elf, names, shdr.sh_name)) == NULL
	  || (data = elf_getdata (scn, NULL)) == NULL || data->d_buf == NULL)
	continue;
      if (shdr.sh_type == SHT_SYMTAB)
	code->name = function_name (elf, data, shdr.sh_link);
      else if (strcmp (name, ".text") == 0)
	{
	  file->text = shdr.sh_addr;
	  code->bytes = data->d_buf;
	  code->end = entry + data->d_size;
	}
      else if (strcmp (name, ".eh_frame") == 0)
	{
	  code->eh_frame = data->d_buf;
	  code->eh_frame_size = data->d_size;
	  code->eh_frame_address = shdr.sh_addr;
	}
    }
  code->eh_frame_address += entry - file->text;
  return code->end > entry;
}

const char *
jit_injected_line (struct jit_injected *file, uint64_t offset, uint32_t *line)
{
  if (file->dwarf == NULL)
    file->dwarf = dwarf_begin_elf (file->elf, DWARF_C_READ, NULL);
  Dwarf_Lines *lines;
  size_t count;
  Dwarf_Off next;
  Dwarf_CU *unit = NULL;
  if (dwarf_next_lines (file->dwarf, 0, &next, &unit, NULL, NULL, &lines,
			&count)
      != 0)
    return NULL;

  /* The table ends at its last row, and not with the function.  */
  Dwarf_Line *found = NULL;
  Dwarf_Addr address;
  for (size_t i = 0; i < count; i++)
    if (dwarf_lineaddr (dwarf_onesrcline (lines, i), &address) == 0
	&& address <= file->text + offset)
      found = dwarf_onesrcline (lines, i);
  int number;
  if (dwarf_lineno (found, &number) != 0)
    return NULL;
  *line = number;
  return dwarf_linesrc (found, NULL, NULL);
}

void
jit_injected_end (struct jit_injected *file)
{
  dwarf_end (file->dwarf);
  elf_end (file->elf);
  if (file->fd >= 0)
    close (file->fd);
}
