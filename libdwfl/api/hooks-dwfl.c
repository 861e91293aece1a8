/* The hooks in the base's calls on a Dwfl and its modules.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "files/module-file.h"
#include "files/table-cache.h"
#include "process/code-set.h"
#include "process/module-list.h"
#include "process/process-map.h"
#include "process/tracker.h"

Dwfl_Error internal_function
__libdwfl_tracked_attach (Dwfl *dwfl, pid_t pid)
{
  return pid <= 0 || pid == dwfl->view->pid
	     ? DWFL_E_NOERROR
	     : set_process_id (dwfl->tracked, pid);
}

pid_t internal_function
__libdwfl_tracked_pid (Dwfl *dwfl)
{
  return dwfl->tracked->own_tracker ? 0 : dwfl->view->pid;
}

void internal_function
__libdwfl_tracked_leave (Dwfl *dwfl)
{
  struct dwfl_tracked *tracked = dwfl->tracked;
  __libdwfl_dwfltab_remove (&tracked->tracker->dwfltab, tracked);
  __libdwfl_map_free (tracked);
  __libdwfl_code_clear (tracked);
}

void internal_function
__libdwfl_untrack (Dwfl *dwfl)
{
  __libdwfl_tracked_free (dwfl->tracked);
}

void internal_function
__libdwfl_tracked_reported (Dwfl_Module *mod)
{
  __libdwfl_map_module_reported (mod);
}

bool internal_function
__libdwfl_mapped_module (Dwfl *dwfl, Dwarf_Addr addr, Dwfl_Module **modp)
{
  const struct dwfl_mapping *mapping = map_find (dwfl->tracked, addr);
  if (mapping == NULL)
    return false;
  *modp = mapping->module;
  return *modp == NULL || !(*modp)->gc;
}

void internal_function
__libdwfl_module_unmap (Dwfl_Module *mod)
{
  if (mod->nmappings != 0)
    __libdwfl_map_module_freed (mod);
  __libdwfl_leave_backend (mod);
}

void internal_function
__libdwfl_module_unbind (Dwfl_Module *mod)
{
  if (mod->dwfl->tracked != NULL)
    mod->dwfl->tracked->list_end = NULL;
  __libdwfl_file_unref (mod->shared);
  __libdwfl_tables_release (mod);
}

Dwfl_Error internal_function
__libdwfl_module_find_elf (Dwfl_Module *mod)
{
  return __libdwfl_module_open (mod);
}

bool internal_function
__libdwfl_module_may_retry (Dwfl_Module *mod)
{
  /* A failure of elf_begin is kept without its cause.  */
  return (mod->dwfl->tracked != NULL
	  && (transient_error (mod->elferr) || mod->elferr == DWFL_E_LIBELF));
}
