/* Keep the Elf of a file that dwfl_report_elf is given again and again.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "libelfP.h"
#include "files/table-cache.h"

/* perf makes a Dwfl for each sample, and spends half of its time in the
   kernel, mapping and unmapping the same few files.  A mapping keeps a file
   system busy, though, and a deleted file on disk.  So only a few files are
   kept, and only after so many modules have ended that had them.  */
#define FILES 16
#define USES_BEFORE_KEEPING 32

/* The file that was used last comes first.  LOCKED guards these.  */
static struct recent_file
{
  struct file_version version;
  unsigned int uses;
  Elf *elf; /* No module has it.  */
} recent[FILES];
static bool locked;

static bool
has_version (const struct recent_file *file,
	     const struct file_version *version)
{
  return memcmp (&file->version, version, sizeof *version) == 0;
}

/* Return the entry for VERSION, or else the last.  */
static struct recent_file *
find (const struct file_version *version)
{
  struct recent_file *file = recent;
  while (file < &recent[FILES - 1] && !has_version (file, version))
    file++;
  return file;
}

Elf *internal_function
__libdwfl_take_idle_elf (int fd)
{
  struct stat st;
  if (!__libdwfl_caching_allowed () || fstat (fd, &st) != 0
      || !try_lock (&locked))
    return NULL;

  const struct file_version version = file_version (&st);
  Elf *elf = NULL;
  struct recent_file *file = find (&version);
  if (file->elf != NULL && has_version (file, &version))
    {
      elf = file->elf;
      elf->fildes = fd;
      file->elf = NULL;
    }
  end_lock (&locked);
  return elf;
}

/* Whether MOD's Elf is as good as new.  The caller may write to one that it
   has seen, as it can through a symbol, a section or a Dwarf, and reading
   those may decompress sections.  */
static bool
only_unwound (const Dwfl_Module *mod)
{
  return (mod->main.unseen && mod->e_type != ET_REL && mod->symfile == NULL
	  && mod->aux_sym.elf == NULL && mod->symerr == DWFL_E_NOERROR
	  && mod->reloc_info == NULL && mod->debug.elf == NULL
	  && mod->dwerr == DWFL_E_NOERROR && mod->dwfl->tracked == NULL);
}

void internal_function
__libdwfl_keep_idle_elf (Dwfl_Module *mod)
{
  struct recent_file used = { .elf = NULL };
  if (!only_unwound (mod) || !__libdwfl_caching_allowed ()
      || !__libdwfl_identify (mod->dwfl, &mod->main, &used.version)
      || !try_lock (&locked))
    return;

  Elf *dropped = NULL;
  struct recent_file *file = find (&used.version);
  if (has_version (file, &used.version))
    used = *file;
  else
    dropped = file->elf;
  if (used.uses < USES_BEFORE_KEEPING)
    used.uses++;
  else if (used.elf == NULL)
    {
      used.elf = mod->main.elf;
      mod->main.elf = NULL;
    }
  for (; file > recent; file--)
    *file = file[-1];
  recent[0] = used;
  end_lock (&locked);

  elf_end (dropped);
  if (mod->main.elf == NULL)
    close (mod->main.fd);
}

static void __attribute__ ((destructor)) unload (void)
{
  if (!try_lock (&locked))
    return;
  for (size_t i = 0; i < FILES; i++)
    {
      elf_end (recent[i].elf);
      recent[i] = (struct recent_file){ .elf = NULL };
    }
  end_lock (&locked);
}
