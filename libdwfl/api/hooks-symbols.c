/* The hooks in the base's look-ups of symbols.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "files/module-file.h"
#include "names/classic-symbols.h"
#include "names/file-symbols.h"
#include "process/tracked.h"

bool internal_function
__libdwfl_copy_for_dynsym (Dwfl_Module *mod)
{
  /* PT_DYNAMIC can lead anywhere in the file.  */
  struct file_image *image = __libdwfl_symbols_image (mod);
  Dwfl_Error error = image != NULL
			 ? __libdwfl_image_copy_range (image, 0, image->size)
			 : DWFL_E_NOERROR;
  if (error != DWFL_E_NOERROR)
    mod->symerr = error;
  return error == DWFL_E_NOERROR;
}

/* What an index has to say.  */
enum outcome
{
  ANSWERED,
  FAILED, /* The error is set.  */
  SEARCH_LINEARLY,
};

static enum outcome
ask_shared_file (Dwfl_Module *mod, GElf_Addr addr, bool adjust_st_value,
		 bool with_elf, struct found_symbol *found)
{
  /* The linear search would remember a transient error, and would touch a
     file that has changed.  */
  Dwfl_Error error = __libdwfl_module_bind (mod);
  if (tracker_result (error) != 0)
    return transient_error (error) || error == DWFL_E_FILE_CHANGED
	       ? FAILED
	       : SEARCH_LINEARLY;

  struct dwfl_shared_file *file = mod->shared;
  struct file_image *image = &file->contents.image;
  if (!symbol_index_suits (&file->ehdr) || file->nloads == 0)
    {
      /* The linear search may read anything in the file.  */
      shared_file_lock (file);
      if (mod->made_by_tracker)
	error = __libdwfl_image_copy_range (image, 0, image->size);
      shared_file_unlock (file);
      return tracker_result (error) != 0 ? FAILED : SEARCH_LINEARLY;
    }

  if (tracker_result (
	  __libdwfl_file_symbol (mod, addr, adjust_st_value, found))
      != 0)
    return FAILED;
  if (with_elf && found->elf == image->elf)
    {
      __libdwfl_getelf (mod);
      found->elf = mod->main.elf;
    }
  return ANSWERED;
}

static enum outcome
ask_cache (Dwfl_Module *mod, GElf_Addr addr, bool adjust_st_value,
	   struct found_symbol *found)
{
  if (INTUSE (dwfl_module_getsymtab) (mod) < 0)
    return FAILED;
  return __libdwfl_classic_symbol (mod, addr, adjust_st_value, found)
	     ? ANSWERED
	     : SEARCH_LINEARLY;
}

bool internal_function
__libdwfl_shared_addrsym (Dwfl_Module *mod, GElf_Addr addr, const char **namep,
			  GElf_Off *off, GElf_Sym *sym, GElf_Word *shndxp,
			  Elf **elfp, Dwarf_Addr *biasp, bool adjust_st_value)
{
  struct found_symbol found;
  enum outcome outcome
      = (module_tracker (mod) != NULL
	     ? ask_shared_file (mod, addr, adjust_st_value, elfp != NULL,
				&found)
	     : ask_cache (mod, addr, adjust_st_value, &found));
  *namep = outcome == ANSWERED ? found.name : NULL;
  if (outcome != ANSWERED)
    return outcome == FAILED;

  if (found.name != NULL)
    {
      *sym = found.sym;
      if (adjust_st_value)
	sym->st_value = found.value;
    }
  *off = addr - found.value;
  if (shndxp != NULL)
    *shndxp = found.shndx;
  if (elfp != NULL)
    *elfp = found.elf;
  if (biasp != NULL)
    *biasp = found.bias;
  return true;
}
