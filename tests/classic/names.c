/* Ask for the symbol, or the source line, at the edges of symbols.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "ask.h"

/* What is not written to must stay as it was.  */
#define UNTOUCHED 77

static void
print_name (const char *call, Dwarf_Addr address, const char *name,
	    const GElf_Sym *sym, GElf_Word section)
{
  say ("%s %" PRIx64 " %s", call, address,
       name ?: dwfl_errmsg (dwfl_errno ()) ?: "(none)");
  if (sym != NULL)
    say (" %x %x %x %x %" PRIx64 " %" PRIx64 " section %x", sym->st_name,
	 sym->st_info, sym->st_other, sym->st_shndx, sym->st_value,
	 sym->st_size, section);
}

void
print_addrinfo (Dwfl_Module *mod, Dwarf_Addr address)
{
  GElf_Off offset = UNTOUCHED;
  GElf_Sym sym = { .st_name = UNTOUCHED };
  GElf_Word section = UNTOUCHED;
  Dwarf_Addr bias = UNTOUCHED;
  Elf *elf = NULL;
  dwfl_errno ();
  const char *name = dwfl_module_addrinfo (mod, address, &offset, &sym,
					   &section, &elf, &bias);
  print_name ("addrinfo", address, name, &sym, section);
  say (" offset %" PRIx64 " bias %" PRIx64, offset, bias);
  if (elf != NULL)
    {
      size_t size = 0;
      elf_rawfile (elf, &size);
      say (" in %s of %zu",
	   elf == dwfl_module_getelf (mod, &bias) ? "main" : "other", size);
    }
  say ("\n");
}

static void
ask_symbol (const struct question *question)
{
  Dwfl_Module *mod = question->mod;
  Dwarf_Addr address = question->address;
  GElf_Sym sym = { .st_name = UNTOUCHED };
  GElf_Word section = UNTOUCHED;
  const char *name;
  dwfl_errno ();
  switch (question->round == 0 ? 0 : question->n % 3)
    {
    case 0:
      print_addrinfo (mod, address);
      return;
    case 1:
      name = dwfl_module_addrsym (mod, address, &sym, &section);
      print_name ("addrsym", address, name, &sym, section);
      break;
    default:
      name = dwfl_module_addrname (mod, address);
      print_name ("addrname", address, name, NULL, 0);
      break;
    }
  say ("\n");
}

static void
ask_line (const struct question *question)
{
  Dwarf_Addr bias = UNTOUCHED;
  Dwarf_Die *unit
      = dwfl_module_addrdie (question->mod, question->address, &bias);
  say ("addrdie %" PRIx64 " bias %" PRIx64, question->address, bias);
  if (unit == NULL)
    say (" %s", dwfl_errmsg (-1));
  else
    say (" %" PRIx64 " %s", dwarf_dieoffset (unit),
	 dwarf_diename (unit) ?: "-");

  int number = 0;
  Dwfl_Line *line = dwfl_module_getsrc (question->mod, question->address);
  const char *file = dwfl_lineinfo (line, NULL, &number, NULL, NULL, NULL);
  say (" %s:%d\n", file ?: dwfl_errmsg (-1), number);
}

static void
add_edges (struct subject *subject, Dwarf_Addr start, Dwarf_Word size)
{
  subject_add (subject, start - 1);
  subject_add (subject, start);
  subject_add (subject, start + (size ?: 2) - 1);
  subject_add (subject, start + size);
}

static void
ask_at_edges (const char *path, void (*ask) (const struct question *))
{
  struct subject subject;
  subject_begin (&subject, path);
  for (int i = dwfl_module_getsymtab (subject.mod); --i > 0;)
    {
      GElf_Sym sym;
      GElf_Addr address;
      if (dwfl_module_getsym_info (subject.mod, i, &sym, &address, NULL, NULL,
				   NULL)
	  != NULL)
	add_edges (&subject, address, sym.st_size);
    }

  /* A symbol with no size ends with its section.  */
  GElf_Shdr shdr;
  for (Elf_Scn *scn = NULL; (scn = elf_nextscn (subject.elf, scn)) != NULL;)
    if (gelf_getshdr (scn, &shdr) != NULL && (shdr.sh_flags & SHF_ALLOC) != 0)
      add_edges (&subject, subject.bias + shdr.sh_addr, shdr.sh_size);
  subject_ask (&subject, ask);
}

void
ask_symbols (const char *path)
{
  ask_at_edges (path, ask_symbol);
}

void
ask_lines (const char *path)
{
  ask_at_edges (path, ask_line);
}
