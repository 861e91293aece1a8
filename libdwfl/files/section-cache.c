/* Share decompressed DWARF sections between the modules that have one file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "libelfP.h"
#include "files/table-cache.h"

/* Distributions compress their debug files, and dwarf_begin_elf decompresses
   all of one.  For libc that takes longer than thousands of stacks do.  */
struct sections
{
  size_t count; /* Set once, by a release store.  */
  struct section
  {
    size_t index;
    void *bytes;
    size_t size;
    size_t align;
  } all[IDX_last];
};

static void
destroy (void *data)
{
  struct sections *sections = data;
  for (size_t i = 0; i < sections->count; i++)
    free (sections->all[i].bytes);
}

static const struct table_kind sections_kind
    = { sizeof (struct sections), destroy };

static bool
is_compressed (Elf_Scn *scn)
{
  GElf_Shdr shdr;
  return (gelf_getshdr (scn, &shdr) != NULL
	  && (shdr.sh_flags & SHF_COMPRESSED) != 0);
}

/* Return MOD's table for FILE, or NULL if there is nothing to share.  */
static struct cached_table *
attach (Dwfl_Module *mod, int slot, const struct dwfl_file *file)
{
  /* Relocation writes to the sections.  An Elf that someone else has too may
     outlive the module, and so the table.  */
  if (mod->e_type == ET_REL
      || __atomic_load_n (&file->elf->ref_count, __ATOMIC_ACQUIRE) != 1
      || !__libdwfl_caching_allowed ())
    return NULL;

  Elf_Scn *scn = NULL;
  do
    if ((scn = elf_nextscn (file->elf, scn)) == NULL)
      return NULL;
  while (!is_compressed (scn));

  const struct table_origin origin = { .file = file };
  struct cached_table *table
      = __libdwfl_table_attach (mod, slot, &sections_kind, &origin);
  return table != NULL && table->shared ? table : NULL;
}

/* Have libelf take the data of SCN for part of the file's mapping, which it
   does not free.  */
static void
disown (Elf_Scn *scn)
{
  scn->zdata_base = NULL;
  scn->flags &= ~ELF_F_MALLOCED;
}

static void
lend (const struct section *section, Elf *elf)
{
  Elf_Scn *scn = elf_getscn (elf, section->index);
  if (!is_compressed (scn) || scn->zdata_base != NULL
      || (scn->flags & ELF_F_MALLOCED) != 0)
    return;

  /* This is how elf_strptr leaves what it has decompressed.  */
  scn->zdata_base = section->bytes;
  scn->zdata_size = section->size;
  scn->zdata_align = section->align;
  elf_compress (scn, 0, 0);
  disown (scn);
}

/* Give TABLE the sections that were decompressed for DWARF, unless another
   thread has been quicker.  */
static void
collect (struct cached_table *table, const Dwarf *dwarf)
{
  struct sections *sections = (struct sections *) table->data;
  size_t count = 0;
  if (!try_lock (&table->locked))
    return;
  for (size_t i = 0; i < IDX_last && sections->count == 0; i++)
    {
      const Elf_Data_Scn *data = (Elf_Data_Scn *) dwarf->sectiondata[i];
      if (data == NULL || data->d.d_buf != data->s->zdata_base)
	continue;
      Elf_Scn *scn = data->s;
      sections->all[count++]
	  = (struct section){ scn->index, scn->zdata_base, scn->zdata_size,
			      scn->zdata_align };
      __libdwfl_table_grown (table, scn->zdata_size);
      disown (scn);
    }
  if (count > 0)
    __atomic_store_n (&sections->count, count, __ATOMIC_RELEASE);
  end_lock (&table->locked);
}

Dwarf *internal_function
__libdwfl_begin_dwarf (Dwfl_Module *mod, Elf *elf, int fd)
{
  const struct dwfl_file file = { .elf = elf, .fd = fd };
  int slot = (elf == mod->main.elf    ? CACHED_MAIN_SECTIONS
	      : elf == mod->debug.elf ? CACHED_DEBUG_SECTIONS
				      : CACHED_ALT_SECTIONS);
  struct cached_table *table = attach (mod, slot, &file);
  if (table != NULL)
    {
      const struct sections *sections = (struct sections *) table->data;
      for (size_t i = __atomic_load_n (&sections->count, __ATOMIC_ACQUIRE);
	   i-- > 0;)
	lend (&sections->all[i], elf);
    }

  Dwarf *dwarf = INTUSE (dwarf_begin_elf) (elf, DWARF_C_READ, NULL);
  if (table != NULL && dwarf != NULL)
    collect (table, dwarf);
  return dwarf;
}

/* The caller may have taken a reference to ELF since it got its sections, and
   nothing tells us when that ends.  */
static void
keep_if_used (Dwfl_Module *mod, int slot, const Elf *elf)
{
  if (mod->cached[slot] != NULL && mod->cached[slot]->shared && elf != NULL
      && __atomic_load_n (&elf->ref_count, __ATOMIC_ACQUIRE) != 1)
    mod->cached[slot] = NULL;
}

void internal_function
__libdwfl_keep_used_sections (Dwfl_Module *mod)
{
  keep_if_used (mod, CACHED_MAIN_SECTIONS, mod->main.elf);
  keep_if_used (mod, CACHED_DEBUG_SECTIONS, mod->debug.elf);
  keep_if_used (mod, CACHED_ALT_SECTIONS, mod->alt_elf);
}
