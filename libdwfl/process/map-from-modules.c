/* Learn a process's map from the modules that the caller reports.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/module-file.h"
#include "files/proc-paths.h"
#include "files/vdso.h"
#include "process/map-source.h"
#include "process/map-splice.h"

/* Modules can overlap, as when a process is reported again after an exec with
   no dwfl_report_begin.  As in dwfl_addrmodule, the later one in the list then
   has the address, whichever was needed first.  */

static bool
is_pending (const Dwfl_Module *mod, Dwarf_Addr start, Dwarf_Addr end)
{
  return mod->mapped == 0 && !mod->gc && mod->low_addr < end
	 && start < mod->high_addr;
}

/* Give MOD mappings wherever it has an extent and the map has none.  */
static Dwfl_Error
map_gaps (struct dwfl_tracked *tracked, Dwfl_Module *mod)
{
  Dwfl_Error error = __libdwfl_module_bind (mod);
  if (transient_error (error))
    return error;

  struct dwfl_mapping mapping = { .module = mod, .file = mod->shared };
  if (mod->shared != NULL)
    {
      mapping.bias = module_bias (mod);
      tracked->machine = tracked->machine ?: mod->shared->ehdr.e_machine;
    }

  /* Make room for every gap first, as a module is mapped only once.  */
  struct mapping_list *list = &tracked->mappings;
  size_t gaps
      = (map_search (tracked, mod->high_addr)
	 - map_search (tracked, MIN (mod->low_addr, mod->high_addr)) + 1);
  if (__libdwfl_mappings_reserve (list, gaps) != DWFL_E_NOERROR)
    return DWFL_E_NOMEM;

  mod->mapped = MAPPED_BY_EXTENT;
  for (Dwarf_Addr at = mod->low_addr; at < mod->high_addr;)
    {
      size_t i = map_search (tracked, at);
      bool last = i == list->count;
      mapping.start = at;
      mapping.end
	  = last ? mod->high_addr : MIN (mod->high_addr, list->items[i].start);
      mapping.offset = at - mod->low_addr;
      at = last ? mod->high_addr : list->items[i].end;
      if (mapping.start < mapping.end)
	__libdwfl_map_splice (tracked, i, i, &mapping, 1);
    }
  return DWFL_E_NOERROR;
}

/* Map the pending module MOD, or rather one that has to come before it.  */
static Dwfl_Error
map_next (struct dwfl_tracked *tracked, Dwfl_Module *mod)
{
  for (Dwfl_Module *later = mod->next; later != NULL; later = later->next)
    if (is_pending (later, mod->low_addr, mod->high_addr))
      mod = later;
  return map_gaps (tracked, mod);
}

static Dwfl_Error
map_module (struct dwfl_tracked *tracked, Dwfl_Module *mod)
{
  Dwfl_Error error = DWFL_E_NOERROR;
  while (mod->mapped == 0 && error == DWFL_E_NOERROR)
    error = map_next (tracked, mod);
  return error;
}

static Dwfl_Error
fill (struct dwfl_tracked *tracked, Dwarf_Addr start, Dwarf_Addr end)
{
  Dwfl_Error error = DWFL_E_NOERROR;
  for (Dwfl_Module *mod = tracked->dwfl->modulelist;
       mod != NULL && error == DWFL_E_NOERROR; mod = mod->next)
    if (is_pending (mod, start, end))
      error = map_module (tracked, mod);
  return error;
}

static Dwfl_Error
fill_at (struct dwfl_tracked *tracked, Dwarf_Addr addr)
{
  /* This cannot tell lack of memory from no module but by errno.  */
  Dwfl *dwfl = tracked->dwfl;
  Dwfl_Module *mod = NULL;
  errno = 0;
  if (dwfl->modulelist != NULL
      && INTUSE (dwfl_addrsegment) (dwfl, addr, &mod) < 0
      && dwfl->lookup_module == NULL && errno == ENOMEM)
    return DWFL_E_NOMEM;
  return mod != NULL ? fill (tracked, addr, addr + 1) : DWFL_E_NOERROR;
}

static Dwfl_Error
fill_next (struct dwfl_tracked *tracked, Dwarf_Addr addr)
{
  for (;;)
    {
      size_t i = map_search (tracked, addr);
      Dwarf_Addr end = i < tracked->mappings.count
			   ? tracked->mappings.items[i].start
			   : (Dwarf_Addr) -1;
      Dwfl_Module *first = NULL;
      for (Dwfl_Module *mod = tracked->dwfl->modulelist;
	   mod != NULL && addr < end; mod = mod->next)
	if (is_pending (mod, addr, end)
	    && (first == NULL || mod->low_addr < first->low_addr))
	  first = mod;

      Dwfl_Error error
	  = first != NULL ? map_module (tracked, first) : DWFL_E_NOERROR;
      if (first == NULL || error != DWFL_E_NOERROR)
	return error;
    }
}

const struct map_source __libdwfl_map_from_modules
    = { .fill = fill, .fill_at = fill_at, .fill_next = fill_next };

static bool
is_of_module (const struct dwfl_mapping *mapping, const void *mod)
{
  return mapping->module == mod;
}

static bool
is_pending_mapping (const struct dwfl_mapping *mapping,
		    const void *arg __attribute__ ((unused)))
{
  return mapping->module != NULL && mapping->module->mapped == 0;
}

/* Whether MOD is the file of MAPPING, at the same address.  */
static bool
agrees (const Dwfl_Module *mod, const struct dwfl_mapping *mapping)
{
  const struct dwfl_shared_file *file = mapping->file;
  if (!file->missing && mapping->bias + file->low != mod->low_addr)
    return false;
  if (strcmp (file->name, VDSO_NAME) == 0)
    return startswith (mod->name, "[vdso");
  return (
      startswith (mod->name, file->name)
      && (mod->name[strlen (file->name)] == '\0'
	  || strcmp (mod->name + strlen (file->name), DELETED_SUFFIX) == 0));
}

/* Whether MAPPING is of a file that the module ARG has replaced.  */
static bool
is_displaced (const struct dwfl_mapping *mapping, const void *arg)
{
  const Dwfl_Module *mod = arg;
  return (mapping->start < mod->high_addr && mod->low_addr < mapping->end
	  && mapping->file != NULL && mapping->module != mod
	  && !agrees (mod, mapping));
}

/* Whether the map has something else than MOD within that.  */
static bool
is_contested (const struct dwfl_tracked *tracked, const Dwfl_Module *mod)
{
  const struct mapping_list *list = &tracked->mappings;
  for (size_t i = map_search (tracked, mod->low_addr);
       i < list->count && list->items[i].start < mod->high_addr; i++)
    if (list->items[i].module != mod)
      return true;
  return false;
}

/* Have the modules that overlap MOD share out their addresses anew.  */
static void
unmap_around (struct dwfl_tracked *tracked, const Dwfl_Module *mod)
{
  for (Dwfl_Module *other = tracked->dwfl->modulelist; other != NULL;
       other = other->next)
    if (other->mapped == MAPPED_BY_EXTENT && other->low_addr < mod->high_addr
	&& mod->low_addr < other->high_addr)
      other->mapped = 0;
  __libdwfl_map_drop (tracked, is_pending_mapping, NULL);
}

void internal_function
__libdwfl_map_module_reported (Dwfl_Module *mod)
{
  struct dwfl_tracked *tracked = mod->dwfl->tracked;
  map_changed (tracked);
  if (mod->made_by_tracker)
    return;

  tracked->source = &__libdwfl_map_from_modules;
  if (mod->mapped != MAPPED_BY_EVENTS && is_contested (tracked, mod))
    {
      unmap_around (tracked, mod);
      __libdwfl_map_drop (tracked, is_displaced, mod);
    }
}

void internal_function
__libdwfl_map_module_freed (Dwfl_Module *mod)
{
  struct dwfl_tracked *tracked = mod->dwfl->tracked;
  __libdwfl_map_drop (tracked, is_of_module, mod);
  unmap_around (tracked, mod);
  map_changed (tracked);
  tracked->source = &__libdwfl_map_from_modules;
}
