/* Naming functions from the file of a kernel module.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "../common/hex.h"
#include "kernel-module.h"

/* The kernel puts a module's sections of code one after the other.  Where the
   later ones go depends on its version, so only the first is of use.  */
static bool
find_text (struct module_file *file)
{
  GElf_Addr bias;
  Elf *elf = dwfl_module_getelf (file->module, &bias);
  for (Elf_Scn *scn = NULL; (scn = elf_nextscn (elf, scn)) != NULL;)
    if (gelf_getshdr (scn, &file->text) != NULL
	&& (file->text.sh_flags & SHF_EXECINSTR))
      {
	file->text.sh_addr += bias;
	return true;
      }
  return false;
}

/* A module's file has its symbols.  */
static int
no_debug_file (Dwfl_Module *module __attribute__ ((unused)),
	       void **userdata __attribute__ ((unused)),
	       const char *name __attribute__ ((unused)),
	       Dwarf_Addr base __attribute__ ((unused)),
	       const char *path __attribute__ ((unused)),
	       const char *link __attribute__ ((unused)),
	       GElf_Word crc __attribute__ ((unused)),
	       char **found __attribute__ ((unused)))
{
  return -1;
}

static bool
try_path (struct module_file *file, const struct kernel_module *module,
	  const char *path)
{
  static const Dwfl_Callbacks callbacks
      = { .find_debuginfo = no_debug_file,
	  .section_address = dwfl_offline_section_address };
  struct stat st;
  if (stat (path, &st) != 0 || !S_ISREG (st.st_mode))
    return false;

  file->dwfl = dwfl_begin (&callbacks);
  file->module = dwfl_report_offline (file->dwfl, module->name, path, -1);
  const unsigned char *id;
  GElf_Addr ignored;
  if (file->module != NULL && dwfl_report_end (file->dwfl, NULL, NULL) == 0
      && find_text (file)
      && (dwfl_module_build_id (file->module, &id, &ignored)
	  == (int) module->build_id_len)
      && memcmp (id, module->build_id, module->build_id_len) == 0)
    return true;
  module_file_end (file);
  return false;
}

/* Look at the recorded path, and in perf's build ID cache.  */
static void
seek (struct module_file *file, const struct kernel_module *module)
{
  const char *home = getenv ("HOME");
  if (module->build_id_len == 0 || try_path (file, module, module->name)
      || home == NULL)
    return;
  char id[2 * sizeof module->build_id + 1];
  hex_string (id, module->build_id, module->build_id_len);
  char *path = xasprintf ("%s/.debug/.build-id/%.2s/%s/elf", home, id, id + 2);
  try_path (file, module, path);
  free (path);
}

const char *
module_file_find (struct module_file *file, const struct kernel_module *module,
		  uint64_t address, uint64_t *offset)
{
  if (!file->sought)
    seek (file, module);
  file->sought = true;
  address -= module->start;
  if (file->module == NULL || address >= file->text.sh_size)
    return NULL;
  GElf_Sym symbol;
  return dwfl_module_addrinfo (file->module, file->text.sh_addr + address,
			       offset, &symbol, NULL, NULL, NULL);
}

void
module_file_end (struct module_file *file)
{
  dwfl_end (file->dwfl);
  file->dwfl = NULL;
  file->module = NULL;
}
