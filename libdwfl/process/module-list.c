/* Add and remove the modules that follow a process's mappings.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "cfi.h"
#include "files/module-file.h"
#include "process/module-list.h"

/* Have dwfl_addrsegment make its table anew.  Left to itself, it would keep
   the boundaries of modules that are gone.  */
static void
modules_changed (Dwfl *dwfl)
{
  free (dwfl->lookup_module);
  dwfl->lookup_module = NULL;
  dwfl->lookup_elts = 0;
}

/* So that a module is removed without a search, its LINK is the pointer to it
   in the list, and LIST_END is the null pointer that ends that.  The classic
   calls reorder the list and know nothing of these, so they are checked before
   use.  No two point into one module, and LIST_END is null if one may point
   into a module that was freed.  Return the one that belongs after MOD.  */
static Dwfl_Module ***
next_link (Dwfl_Module *mod)
{
  return mod->next != NULL ? &mod->next->link : &mod->dwfl->tracked->list_end;
}

static void
relink (Dwfl *dwfl)
{
  Dwfl_Module **link = &dwfl->modulelist;
  for (; *link != NULL; link = &(*link)->next)
    (*link)->link = link;
  dwfl->tracked->list_end = link;
}

Dwfl_Module *internal_function
__libdwfl_add_module (Dwfl *dwfl, struct dwfl_shared_file *file,
		      Dwarf_Addr bias)
{
  /* From these addresses, __libdwfl_getelf arrives at the same bias.  */
  Dwfl_Module *mod = __libdwfl_module_new (dwfl, file->name, bias + file->low,
					   bias + file->high);
  if (mod == NULL)
    return NULL;

  mod->shared = __libdwfl_file_ref (file);
  mod->made_by_tracker = true;
  mod->mapped = MAPPED_BY_EVENTS;

  mod->next = dwfl->modulelist;
  *next_link (mod) = &mod->next;
  mod->link = &dwfl->modulelist;
  *mod->link = mod;
  modules_changed (dwfl);
  return mod;
}

/* dwfl_attach_state may have borrowed MOD's back end.  Let it keep that,
   which it can since unwinding never looks at the back end's Elf.  */
void internal_function
__libdwfl_leave_backend (Dwfl_Module *mod)
{
  Dwfl_Process *process = mod->dwfl->process;
  if (process == NULL || process->ebl != mod->ebl)
    return;

  if (mod->eh_cfi != NULL && mod->eh_cfi->ebl == mod->ebl)
    mod->eh_cfi->ebl = NULL;
  if (mod->dwarf_cfi != NULL && mod->dwarf_cfi->ebl == mod->ebl)
    mod->dwarf_cfi->ebl = NULL;
  process->ebl_close = true;
  mod->ebl = NULL;
}

void internal_function
__libdwfl_remove_module (Dwfl_Module *mod)
{
  struct dwfl_tracked *tracked = mod->dwfl->tracked;
  if (tracked->list_end == NULL || mod->link == NULL || *mod->link != mod
      || *next_link (mod) != &mod->next)
    relink (mod->dwfl);
  assert (mod->link != NULL);
  *mod->link = mod->next;
  *next_link (mod) = mod->link;
  Dwfl_Module **list_end = tracked->list_end;

  modules_changed (mod->dwfl);
  __libdwfl_module_free (mod);
  tracked->list_end = list_end;
}
