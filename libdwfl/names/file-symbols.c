/* The symbols of a shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/debug-file.h"
#include "files/module-file.h"
#include "names/file-symbols.h"

static bool
leads_to_symbols (const char *section)
{
  return (section != NULL
	  && (strcmp (section, ".gnu_debuglink") == 0
	      || strcmp (section, ".gnu_debugdata") == 0
	      || strcmp (section, ".gnu.prelink_undo") == 0));
}

/* Copy in the sections that find_symtab may read in IMAGE, and tell whether
   they include a full symbol table.  */
static Dwfl_Error
copy_symbols (struct file_image *image, bool *full)
{
  Elf *elf = image->elf;
  Dwfl_Error error = DWFL_E_NOERROR;
  size_t shstrndx = SHN_UNDEF;
  elf_getshdrstrndx (elf, &shstrndx);
  *full = false;
  for (Elf_Scn *scn = NULL;
       error == DWFL_E_NOERROR && (scn = elf_nextscn (elf, scn)) != NULL;)
    {
      GElf_Shdr shdr;
      if (gelf_getshdr (scn, &shdr) == NULL)
	continue;
      bool table = shdr.sh_type == SHT_SYMTAB || shdr.sh_type == SHT_DYNSYM;
      if (table || shdr.sh_type == SHT_SYMTAB_SHNDX
	  || leads_to_symbols (elf_strptr (elf, shstrndx, shdr.sh_name)))
	error = __libdwfl_image_copy_section (image, scn);
      if (table && error == DWFL_E_NOERROR)
	error = __libdwfl_image_copy_section (image,
					      elf_getscn (elf, shdr.sh_link));
      *full |= shdr.sh_type == SHT_SYMTAB && shdr.sh_entsize != 0;
    }
  return error;
}

static int
give_elf (Dwfl_Module *mod __attribute__ ((unused)), void **userdata,
	  const char *name __attribute__ ((unused)),
	  Dwarf_Addr base __attribute__ ((unused)),
	  char **file_name __attribute__ ((unused)), Elf **elfp)
{
  struct file_symbols *symbols = *userdata;
  *elfp = elf_begin (-1, ELF_C_READ, symbols->image->elf);
  return -1;
}

/* The debug file is given the way that dwfl_build_id_find_debuginfo does.  */
static int
give_debug (Dwfl_Module *mod, void **userdata,
	    const char *name __attribute__ ((unused)),
	    Dwarf_Addr base __attribute__ ((unused)),
	    const char *file_name __attribute__ ((unused)),
	    const char *debuglink __attribute__ ((unused)),
	    GElf_Word crc __attribute__ ((unused)),
	    char **debug_name __attribute__ ((unused)))
{
  struct file_symbols *symbols = *userdata;
  if (symbols->debug != NULL && !symbols->debug->changed)
    mod->debug.elf = elf_begin (-1, ELF_C_READ, symbols->debug->elf);
  return -1;
}

static const Dwfl_Callbacks own_callbacks
    = { .find_elf = give_elf, .find_debuginfo = give_debug };

struct file_image *internal_function
__libdwfl_symbols_image (Dwfl_Module *mod)
{
  return (mod->dwfl->callbacks == &own_callbacks
	      ? ((struct file_symbols *) mod->userdata)->image
	      : NULL);
}

static void
clear_symbols (void *part)
{
  struct file_symbols *symbols = part;
  if (symbols->mod != NULL)
    dwfl_end (symbols->mod->dwfl);
  free (symbols->index.entries);
  *symbols = (struct file_symbols){ .made = false };
}

static const struct file_part_kind file_symbols_kind
    = { .size = sizeof (struct file_symbols), .destroy = clear_symbols };

const struct file_symbols *internal_function
__libdwfl_known_symbols (const struct dwfl_shared_file *file)
{
  const struct file_symbols *symbols
      = shared_file_find_part (file, &file_symbols_kind);
  return symbols != NULL && symbols->made ? symbols : NULL;
}

static Dwfl_Error
fill (struct file_symbols *symbols, const struct dwfl_shared_file *file)
{
  Dwfl *dwfl = __libdwfl_begin (&own_callbacks, sizeof *dwfl);
  symbols->mod
      = dwfl != NULL
	    ? INTUSE (dwfl_report_module) (dwfl, "", file->low, file->high)
	    : NULL;
  if (symbols->mod == NULL)
    {
      dwfl_end (dwfl);
      return DWFL_E_NOMEM;
    }
  symbols->mod->userdata = symbols;

  /* This falls back on a poorer table when it cannot load a better one.  */
  errno = 0;
  INTUSE (dwfl_module_getsymtab) (symbols->mod);
  return errno == ENOMEM
	     ? DWFL_E_NOMEM
	     : __libdwfl_index_symbols (&symbols->index, symbols->mod);
}

static Dwfl_Error
make_symbols (struct file_symbols *symbols, Dwfl_Module *mod)
{
  struct dwfl_shared_file *file = mod->shared;
  struct file_image *debug = NULL;
  bool full;
  Dwfl_Error error = copy_symbols (&file->contents.image, &full);
  if (error == DWFL_E_NOERROR && !full)
    error = __libdwfl_file_debug (mod, true, &debug);
  if (error == DWFL_E_NOERROR && debug != NULL)
    {
      Dwfl_Error debug_error = copy_symbols (debug, &full);
      if (transient_error (debug_error))
	return debug_error;
      debug->changed |= debug_error != DWFL_E_NOERROR;
    }
  if (symbols->made) /* A callback has been here meanwhile.  */
    return symbols->error;

  symbols->image = &file->contents.image;
  symbols->debug = debug;
  if (error == DWFL_E_NOERROR)
    error = fill (symbols, file);
  if (transient_error (error))
    clear_symbols (symbols);
  else
    {
      symbols->made = true;
      symbols->error = error;
      file->contents.part_bytes += symbols->index.bytes;
    }
  return error;
}

static Dwfl_Error
look_up (const struct file_symbols *symbols, struct symbol_query *query,
	 struct found_symbol *found)
{
  /* Without its list of sections, any label would seem to be near.  */
  errno = 0;
  if (!__libdwfl_find_symbol (query, found))
    {
      GElf_Off offset = 0;
      found->name = INTUSE (dwfl_module_addrinfo) (
	  symbols->mod, query->addr - query->bias, &offset, &found->sym,
	  &found->shndx, &found->elf, &found->bias);
      found->value = query->addr - offset;
      found->bias += query->bias;
    }
  if (found->name == NULL)
    *found = (struct found_symbol){ .bias = query->bias };
  return errno == ENOMEM ? DWFL_E_NOMEM : DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_file_symbol (Dwfl_Module *mod, GElf_Addr addr, bool adjust_st_value,
		       struct found_symbol *found)
{
  struct dwfl_shared_file *file = mod->shared;
  struct file_symbols *symbols
      = __libdwfl_file_part (file, &file_symbols_kind);
  if (symbols == NULL)
    return DWFL_E_NOMEM;

  shared_file_lock (file);
  Dwfl_Error error
      = symbols->made ? symbols->error : make_symbols (symbols, mod);
  struct symbol_query query = { .index = &symbols->index,
				.mod = symbols->mod,
				.addr = addr,
				.bias = module_bias (mod),
				.adjust_st_value = adjust_st_value };
  if (error == DWFL_E_NOERROR)
    error = look_up (symbols, &query, found);
  shared_file_unlock (file);
  return error;
}
