/* Name the function at an address, PLT entries included.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/file-code.h"
#include "files/file-go.h"
#include "files/module-file.h"
#include "names/function-name.h"
#include "names/file-symbols.h"
#include "eblperf.h"

/* PLT entries have no symbols.  An entry is named after the relocation of the
   GOT slot that it jumps through.  */

struct plt_name
{
  struct chain_link link;
  GElf_Addr slot;
  char name[]; /* Empty if the slot has none.  */
};

struct plt_names
{
  Ebl *ebl;
  GElf_Addr got;
  struct chain_table names;
  size_t nsections;
  struct plt_section
  {
    GElf_Addr start;
    GElf_Xword size;
    GElf_Xword entry_size;
  } sections[4];
};

static void
destroy (void *part)
{
  struct plt_names *plt = part;
  __libdwfl_chain_clear (&plt->names, free);
  ebl_closebackend (plt->ebl);
}

static const struct file_part_kind plt_names_kind
    = { .size = sizeof (struct plt_names), .destroy = destroy };

static struct plt_names *
get_plt (struct dwfl_shared_file *file)
{
  struct plt_names *plt = __libdwfl_file_part (file, &plt_names_kind);
  if (plt == NULL || plt->ebl != NULL)
    return plt;
  if ((plt->ebl = ebl_openbackend (file->contents.image.elf)) == NULL)
    return NULL;

  static const char names[][9] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
  GElf_Shdr shdr;
  for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
    if (__libdwfl_image_section (&file->contents.image, names[i], &shdr)
	!= NULL)
      {
	/* Linkers seldom fill in sh_entsize truly, but do align entries.  */
	GElf_Xword entry = shdr.sh_addralign == 8 ? 8 : 16;
	if (shdr.sh_entsize == 8 || shdr.sh_entsize == 24)
	  entry = shdr.sh_entsize;
	plt->sections[plt->nsections++]
	    = (struct plt_section){ shdr.sh_addr, shdr.sh_size, entry };
      }
  if (__libdwfl_image_section (&file->contents.image, ".got.plt", &shdr)
	  != NULL
      || __libdwfl_image_section (&file->contents.image, ".got", &shdr)
	     != NULL)
    plt->got = shdr.sh_addr;

  return plt;
}

/* From here on, errno is ENOMEM after any transient failure.  */

static Elf_Data *
copied_data (struct file_image *image, Elf_Scn *scn)
{
  Dwfl_Error error = __libdwfl_image_copy_section (image, scn);
  if (transient_error (error))
    errno = ENOMEM;
  return error == DWFL_E_NOERROR ? elf_getdata (scn, NULL) : NULL;
}

static const char *
dynamic_symbol (struct file_image *image, size_t symtab, GElf_Word ndx)
{
  Elf_Scn *scn = elf_getscn (image->elf, symtab);
  GElf_Shdr shdr;
  GElf_Sym sym;
  if (gelf_getshdr (scn, &shdr) == NULL
      || gelf_getsym (copied_data (image, scn), ndx, &sym) == NULL
      || copied_data (image, elf_getscn (image->elf, shdr.sh_link)) == NULL)
    return NULL;
  return elf_strptr (image->elf, shdr.sh_link, sym.st_name);
}

/* Find the relocation of SLOT, and the section of its symbols.  The PLT's own
   relocations are the last and the fewest, so search from the end.  */
static bool
find_relocation (struct file_image *image, GElf_Addr slot, GElf_Rela *rela,
		 size_t *symtab)
{
  size_t shnum = 0;
  elf_getshdrnum (image->elf, &shnum);
  while (shnum-- > 1)
    {
      Elf_Scn *scn = elf_getscn (image->elf, shnum);
      GElf_Shdr shdr;
      if (gelf_getshdr (scn, &shdr) == NULL || !(shdr.sh_flags & SHF_ALLOC)
	  || (shdr.sh_type != SHT_RELA && shdr.sh_type != SHT_REL))
	continue;

      *symtab = shdr.sh_link;
      Elf_Data *data = copied_data (image, scn);
      if (data == NULL && errno == ENOMEM)
	return false;
      GElf_Rel rel;
      for (int i = 0; data != NULL; i++)
	{
	  if (shdr.sh_type == SHT_REL && gelf_getrel (data, i, &rel) != NULL)
	    *rela = (GElf_Rela){ rel.r_offset, rel.r_info, 0 };
	  else if (gelf_getrela (data, i, rela) == NULL)
	    break;
	  if (rela->r_offset == slot)
	    return true;
	}
    }
  return false;
}

static const char *
symbol_at (Dwfl_Module *mod, GElf_Addr addr, GElf_Off *offset)
{
  GElf_Sym sym;
  return INTUSE (dwfl_module_addrinfo) (mod, addr, offset, &sym, NULL, NULL,
					NULL);
}

static const char *
slot_function (Dwfl_Module *mod, GElf_Addr slot)
{
  struct file_image *image = &mod->shared->contents.image;
  GElf_Rela rela;
  size_t symtab;
  if (!find_relocation (image, slot, &rela, &symtab))
    return NULL;
  if (GELF_R_SYM (rela.r_info) != STN_UNDEF)
    return dynamic_symbol (image, symtab, GELF_R_SYM (rela.r_info));

  /* An indirect function's relocation has the address of its resolver.  */
  GElf_Off offset;
  if (rela.r_addend == 0)
    return NULL;
  INTUSE (dwfl_errno) ();
  const char *name
      = symbol_at (mod, module_bias (mod) + rela.r_addend, &offset);
  errno = transient_error (INTUSE (dwfl_errno) ()) ? ENOMEM : 0;
  return name;
}

static const char *
slot_name (Dwfl_Module *mod, struct plt_names *plt, GElf_Addr slot)
{
  uint32_t hash = __libdwfl_hash_bytes (&slot, sizeof slot);
  struct plt_name *entry = chain_first (&plt->names, hash);
  while (entry != NULL && entry->slot != slot)
    entry = (void *) entry->link.next;

  if (entry == NULL)
    {
      errno = 0;
      const char *function = slot_function (mod, slot) ?: "";
      if (*function == '\0' && errno == ENOMEM)
	return NULL;
      entry = malloc (sizeof *entry + strlen (function) + sizeof "@plt");
      if (entry == NULL
	  || !__libdwfl_chain_add (&plt->names, &entry->link, hash))
	{
	  free (entry);
	  return NULL;
	}
      entry->slot = slot;
      strcpy (stpcpy (entry->name, function), *function != '\0' ? "@plt" : "");
    }
  return entry->name[0] != '\0' ? entry->name : NULL;
}

/* Return the name of the PLT entry at ADDR, an address in MOD's file.  */
static const char *
plt_name (Dwfl_Module *mod, GElf_Addr addr, GElf_Off *offset)
{
  struct plt_names *plt = get_plt (mod->shared);
  const Ebl_Perf_Arch *arch = plt != NULL ? ebl_perf_arch (plt->ebl) : NULL;
  for (size_t i = 0; arch != NULL && i < plt->nsections; i++)
    {
      const struct plt_section *section = &plt->sections[i];
      if (addr - section->start >= section->size)
	continue;

      struct file_code code;
      __libdwfl_file_code (&code, mod->shared);
      GElf_Addr slot;
      *offset = (addr - section->start) % section->entry_size;
      if (arch->code_reader->plt_slot (&code.code, addr - *offset, plt->got,
				       &slot))
	return slot_name (mod, plt, slot);
      errno = transient_error (code.error) ? ENOMEM : 0;
    }
  return NULL;
}

/* dwfl_module_addrinfo lets a symbol with no size reach to the next one.  In a
   stripped file that takes in the static functions between them, so look at
   the code.  ADDR is OFFSET above such a symbol.  */
static bool
beyond_function (struct dwfl_shared_file *file,
		 const struct file_symbols *symbols, GElf_Addr addr,
		 GElf_Off offset)
{
  if (symbol_index_has_locals (&symbols->index))
    return false;
  struct plt_names *plt = get_plt (file);
  const Ebl_Perf_Arch *arch = plt != NULL ? ebl_perf_arch (plt->ebl) : NULL;
  if (arch == NULL)
    return plt == NULL;

  struct file_code code;
  __libdwfl_file_code (&code, file);
  bool within
      = arch->code_reader->in_function (&code.code, addr - offset, addr);
  errno = transient_error (code.error) ? ENOMEM : 0;
  return !within;
}

/* A stripped Go program still has its runtime's names.  */
static const char *
go_name (struct dwfl_shared_file *file, GElf_Addr addr, GElf_Off *offset)
{
  struct go_function function;
  if (__libdwfl_file_go_function (file, addr, &function) != DWFL_E_NOERROR)
    errno = ENOMEM;
  else if (function.name != NULL)
    *offset = addr - function.start;
  return function.name;
}

/* With the lock of MOD's file held, do as dwfl_module_addrfunction.  */
static const char *
function_name (Dwfl_Module *mod, GElf_Addr address, GElf_Off *offset)
{
  GElf_Addr addr = address - module_bias (mod);
  errno = 0;
  const char *name = plt_name (mod, addr, offset);
  if (name == NULL && errno != ENOMEM)
    {
      GElf_Sym sym;
      name = INTUSE (dwfl_module_addrinfo) (mod, address, offset, &sym, NULL,
					    NULL, NULL);
      /* The index is missing only after a transient error.  */
      const struct file_symbols *symbols
	  = __libdwfl_known_symbols (mod->shared);
      if (symbols == NULL)
	return name;
      errno = 0;
      if (name != NULL
	  && (sym.st_size != 0
	      || !beyond_function (mod->shared, symbols, addr, *offset)))
	return name;
      name = errno != ENOMEM ? go_name (mod->shared, addr, offset) : NULL;
    }
  if (name == NULL && errno == ENOMEM)
    __libdwfl_seterrno (DWFL_E_NOMEM);
  return name;
}

const char *internal_function
__libdwfl_function_name (Dwfl_Module *mod, GElf_Addr address, GElf_Off *offset)
{
  shared_file_lock (mod->shared);
  const char *name = function_name (mod, address, offset);
  shared_file_unlock (mod->shared);
  return name;
}
