/* Build a shared file's symbol index.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "symbol-index.h"

static bool
leads_to_symbols (const char *section)
{
  return (section != NULL
	  && (strcmp (section, ".gnu_debuglink") == 0
	      || strcmp (section, ".gnu_debugdata") == 0
	      || strcmp (section, ".gnu.prelink_undo") == 0));
}

/* Pin the sections that find_symtab may read in IMAGE, and tell whether they
   include a full symbol table.  */
static Dwfl_Error
pin_symbols (struct file_image *image, bool *full)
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
	error = __libdwfl_image_pin_section (image, scn);
      if (table && error == DWFL_E_NOERROR)
	error = __libdwfl_image_pin_section (image,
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
  struct dwfl_shared_file *file = *userdata;
  *elfp = elf_begin (-1, ELF_C_READ, file->image.elf);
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
  struct dwfl_shared_file *file = *userdata;
  if (file->debug.elf != NULL && !file->debug.changed)
    mod->debug.elf = elf_begin (-1, ELF_C_READ, file->debug.elf);
  return -1;
}

static const Dwfl_Callbacks own_callbacks
    = { .find_elf = give_elf, .find_debuginfo = give_debug };

bool internal_function
__libdwfl_pin_for_dynsym (Dwfl_Module *mod)
{
  if (mod->dwfl->callbacks != &own_callbacks)
    return true;

  /* PT_DYNAMIC can lead anywhere in the file.  */
  struct file_image *image
      = &((struct dwfl_shared_file *) mod->userdata)->image;
  Dwfl_Error error = __libdwfl_image_pin (image, 0, image->size);
  if (error != DWFL_E_NOERROR)
    mod->symerr = error;
  return error == DWFL_E_NOERROR;
}

/* Sort the COUNT ENTRIES by value, keeping the order of equals.  This is a
   radix sort, as qsort would take most of the time of a short profile.  */
static void
sort_entries (struct symbol_entry *entries, struct symbol_entry *spare,
	      size_t count)
{
  enum
  {
    BITS = 11,
    DIGITS = 1 << BITS
  };
  GElf_Addr varying = 0;
  for (size_t i = 1; i < count; i++)
    varying |= entries[i].value ^ entries[0].value;

  struct symbol_entry *from = entries, *to = spare;
  for (int shift = 0; shift < 64 && varying >> shift != 0; shift += BITS)
    {
      uint32_t next[DIGITS + 1] = { 0 };
      for (size_t i = 0; i < count; i++)
	next[(from[i].value >> shift) % DIGITS + 1]++;
      for (size_t i = 1; i < DIGITS; i++)
	next[i] += next[i - 1];
      for (size_t i = 0; i < count; i++)
	to[next[(from[i].value >> shift) % DIGITS]++] = from[i];

      struct symbol_entry *sorted = to;
      to = from;
      from = sorted;
    }
  if (from != entries)
    memcpy (entries, from, count * sizeof *entries);
}

static void
finish_run (struct symbol_run *run, struct symbol_entry *spare)
{
  sort_entries (run->entries, spare, run->count);
  for (size_t i = 1; i < run->count; i++)
    run->entries[i].reach
	= MAX (run->entries[i].reach, run->entries[i - 1].reach);
}

/* Make RUNS from the symbols in [FIRST, END), at ENTRIES.  Return how many
   entries that took.  */
static size_t
add_runs (Dwfl_Module *mod, int first, int end, struct symbol_run runs[2],
	  struct symbol_entry *entries, struct symbol_entry *spare)
{
  runs[0] = (struct symbol_run){ entries, 0 };
  runs[1] = (struct symbol_run){ spare, 0 };
  for (int ndx = first; ndx < end; ndx++)
    {
      GElf_Sym sym;
      GElf_Addr value;
      GElf_Word shndx;
      bool resolved;
      const char *name = __libdwfl_getsym (mod, ndx, &sym, &value, &shndx,
					   NULL, NULL, &resolved, true);
      if (name == NULL || name[0] == '\0' || sym.st_shndx == SHN_UNDEF)
	continue;
      int type = GELF_ST_TYPE (sym.st_info);
      if (type == STT_SECTION || type == STT_FILE || type == STT_TLS)
	continue;

      struct symbol_run *run = &runs[symbol_is_fixed (&sym, shndx)];
      run->entries[run->count++]
	  = (struct symbol_entry){ value, value + sym.st_size, ndx };
    }

  runs[1].entries = memcpy (entries + runs[0].count, spare,
			    runs[1].count * sizeof *entries);
  finish_run (&runs[0], spare);
  finish_run (&runs[1], spare);
  return runs[0].count + runs[1].count;
}

static Dwfl_Error
fill (struct symbol_index *index, struct dwfl_shared_file *file)
{
  Dwfl *dwfl = calloc (1, sizeof *dwfl);
  if (dwfl == NULL)
    return DWFL_E_NOMEM;
  dwfl->callbacks = &own_callbacks;
  Dwfl_Module *mod = index->mod
      = INTUSE (dwfl_report_module) (dwfl, "", file->low, file->high);
  if (mod == NULL)
    {
      dwfl_end (dwfl);
      return DWFL_E_NOMEM;
    }
  mod->userdata = file; /* NOLINT(clang-analyzer-unix.Malloc): MOD has DWFL. */

  /* This falls back on a poorer table when it cannot load a better one.  */
  errno = 0;
  int count = INTUSE (dwfl_module_getsymtab) (mod);
  if (errno == ENOMEM)
    return DWFL_E_NOMEM;
  int first_global = INTUSE (dwfl_module_getsymtab_first_global) (mod);
  if (count < 0 || first_global < 0)
    return INTUSE (dwfl_errno) ();
  if (__libdwfl_module_getebl (mod) != DWFL_E_NOERROR)
    return DWFL_E_NOMEM;

  index->entries = calloc (count + 1, sizeof *index->entries);
  struct symbol_entry *spare = calloc (count + 1, sizeof *spare);
  if (index->entries != NULL && spare != NULL)
    {
      size_t used = add_runs (mod, first_global ?: 1, count, index->runs[0],
			      index->entries, spare);
      add_runs (mod, 1, MIN (first_global, count), index->runs[1],
		index->entries + used, spare);
      file->part_bytes += count * sizeof *spare;
    }
  free (spare);
  return index->runs[0][0].entries != NULL ? DWFL_E_NOERROR : DWFL_E_NOMEM;
}

static void
destroy (struct file_part *part)
{
  struct symbol_index *index = (struct symbol_index *) part;
  if (index->mod != NULL)
    dwfl_end (index->mod->dwfl);
  free (index->entries);
  free (index);
}

Dwfl_Error internal_function
__libdwfl_symbol_index (Dwfl_Module *mod)
{
  struct dwfl_shared_file *file = mod->shared;
  if (file->symbols != NULL)
    return file->symbols->error;

  bool full;
  Dwfl_Error error = pin_symbols (&file->image, &full);
  if (error == DWFL_E_NOERROR && !full)
    error = __libdwfl_file_find_debug (mod, true);
  if (error == DWFL_E_NOERROR && !full && file->debug.elf != NULL)
    {
      Dwfl_Error debug_error = pin_symbols (&file->debug, &full);
      if (transient_error (debug_error))
	return debug_error;
      file->debug.changed |= debug_error != DWFL_E_NOERROR;
    }
  if (file->symbols != NULL) /* A callback has been here meanwhile.  */
    return file->symbols->error;

  struct symbol_index *index = calloc (1, sizeof *index);
  if (index == NULL)
    return DWFL_E_NOMEM;
  if (error == DWFL_E_NOERROR)
    error = fill (index, file);
  if (transient_error (error))
    {
      destroy (&index->part);
      return error;
    }

  index->error = error;
  shared_file_add_part (file, &index->part, destroy);
  file->symbols = index;
  return error;
}
