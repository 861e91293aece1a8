/* Keep the mappings of a process, and its modules in step with them.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "cfi.h"
#include "mapping-identity.h"
#include "symbol-index.h"

#define LARGE_MAP 64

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

/* Not dwfl_report_module, which compares with every module there is.  */
static Dwfl_Module *
add_module (Dwfl *dwfl, struct dwfl_shared_file *file, Dwarf_Addr bias)
{
  Dwfl_Module *mod = calloc (1, sizeof *mod);
  if (mod == NULL || (mod->name = strdup (file->name)) == NULL)
    {
      free (mod);
      return NULL;
    }

  /* From this, __libdwfl_getelf arrives at the same bias.  */
  mod->low_addr = bias + file->low;
  mod->high_addr = bias + file->high;
  mod->dwfl = dwfl;
  mod->shared = __libdwfl_file_ref (file);
  mod->by_events = true;
  eu_search_tree_init (&mod->lazy_cu_tree);

  mod->next = dwfl->modulelist;
  *next_link (mod) = &mod->next;
  mod->link = &dwfl->modulelist;
  *mod->link = mod;
  modules_changed (dwfl);
  return mod;
}

/* dwfl_attach_state may have borrowed MOD's back end.  Let it keep that,
   which it can since unwinding never looks at the back end's Elf.  */
static void
leave_backend (Dwfl_Module *mod)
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

static void
remove_module (Dwfl_Module *mod)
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
  leave_backend (mod);
  __libdwfl_module_free (mod);
  tracked->list_end = list_end;
}

static void
hold (const struct dwfl_mapping *mapping)
{
  if (mapping->module != NULL)
    mapping->module->nmappings++;
  else
    __libdwfl_file_ref (mapping->file);
}

static void
release (const struct dwfl_mapping *mapping)
{
  if (mapping->module == NULL)
    __libdwfl_file_unref (mapping->file);
  else if (--mapping->module->nmappings == 0)
    remove_module (mapping->module);
}

static void
free_mappings (struct dwfl_tracked *tracked)
{
  if (tracked->mappings != NULL && tracked->mappings != tracked->few)
    free (tracked->mappings - tracked->mappings_front);
}

/* The kernel hands out addresses downward, and /proc lists them upward.  So an
   array that is costly to move gets room at both of its ends.  */
static Dwfl_Error
make_room (struct dwfl_tracked *tracked, size_t more)
{
  if (tracked->mappings == NULL)
    {
      tracked->mappings = tracked->few;
      tracked->mappings_room = sizeof tracked->few / sizeof *tracked->few;
    }

  size_t count = tracked->nmappings;
  size_t front = count < LARGE_MAP ? 0 : count / 4 + more;
  if (count + more <= tracked->mappings_room
      && (front == 0 || more <= tracked->mappings_front))
    return DWFL_E_NOERROR;

  size_t room = MAX (count + more, count * 3 / 2 + 6);
  struct dwfl_mapping *block = malloc ((front + room) * sizeof *block);
  if (block == NULL)
    return DWFL_E_NOMEM;
  memcpy (block + front, tracked->mappings, count * sizeof *block);
  free_mappings (tracked);
  tracked->mappings = block + front;
  tracked->mappings_front = front;
  tracked->mappings_room = room;
  return DWFL_E_NOERROR;
}

/* Put the COUNT mappings at ADDED in place of those in [FIRST, LAST).  */
static void
splice_in (struct dwfl_tracked *tracked, size_t first, size_t last,
	   const struct dwfl_mapping *added, size_t count)
{
  struct dwfl_mapping *mappings = tracked->mappings;
  for (size_t i = 0; i < count; i++)
    hold (&added[i]);
  for (size_t i = first; i < last; i++)
    release (&mappings[i]);

  /* Move whichever side is shorter.  */
  ssize_t growth = count - (last - first);
  if (tracked->nmappings >= LARGE_MAP && first < tracked->nmappings - last
      && growth <= (ssize_t) tracked->mappings_front)
    {
      tracked->mappings
	  = memmove (mappings - growth, mappings, first * sizeof *mappings);
      tracked->mappings_front -= growth;
      tracked->mappings_room += growth;
    }
  else if (growth != 0)
    memmove (&mappings[first + count], &mappings[last],
	     (tracked->nmappings - last) * sizeof *mappings);
  memcpy (&tracked->mappings[first], added, count * sizeof *mappings);
  tracked->nmappings += growth;
}

/* Give a module that was reported the classic way its mappings.  */
static Dwfl_Error
adopt (struct dwfl_tracked *tracked, Dwfl_Module *mod)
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

  /* Only where there is none, for modules can overlap.  Make room for every
     gap first, as a module is adopted only once.  */
  size_t gaps
      = (map_search (tracked, mod->high_addr)
	 - map_search (tracked, MIN (mod->low_addr, mod->high_addr)) + 1);
  if (make_room (tracked, gaps) != DWFL_E_NOERROR)
    return DWFL_E_NOMEM;
  for (Dwarf_Addr at = mod->low_addr; at < mod->high_addr;)
    {
      size_t i = map_search (tracked, at);
      bool last = i == tracked->nmappings;
      mapping.start = at;
      mapping.end = MIN (mod->high_addr,
			 last ? mod->high_addr : tracked->mappings[i].start);
      mapping.offset = at - mod->low_addr;
      at = last ? mod->high_addr : tracked->mappings[i].end;
      if (mapping.start < mapping.end)
	splice_in (tracked, i, i, &mapping, 1);
    }
  return DWFL_E_NOERROR;
}

/* Adopt the modules that overlap [START, END).  */
static Dwfl_Error
adopt_range (struct dwfl_tracked *tracked, Dwarf_Addr start, Dwarf_Addr end)
{
  Dwfl_Error error = DWFL_E_NOERROR;
  if (!tracked->by_events)
    for (Dwfl_Module *mod = tracked->dwfl->modulelist;
	 mod != NULL && error == DWFL_E_NOERROR; mod = mod->next)
      if (mod->nmappings == 0 && !mod->gc && !mod->by_events
	  && mod->low_addr < end && start < mod->high_addr)
	error = adopt (tracked, mod);
  return error;
}

/* The same, before the range changes.  A module that was left out would come
   back later, over what has replaced it.  */
static Dwfl_Error
adopt_or_clear (struct dwfl_tracked *tracked, Dwarf_Addr start, Dwarf_Addr end)
{
  Dwfl_Error error = adopt_range (tracked, start, end);
  if (error != DWFL_E_NOERROR)
    __libdwfl_map_clear (tracked);
  return error;
}

Dwfl_Error internal_function
__libdwfl_map_resolve (struct dwfl_tracked *tracked, Dwarf_Addr addr,
		       struct dwfl_mapping **mappingp)
{
  *mappingp = map_find (tracked, addr);
  if (*mappingp != NULL)
    return DWFL_E_NOERROR;

  /* This cannot tell lack of memory from no module but by errno.  */
  Dwfl_Module *mod = NULL;
  errno = 0;
  if (tracked->dwfl->modulelist != NULL
      && INTUSE (dwfl_addrsegment) (tracked->dwfl, addr, &mod) < 0
      && tracked->dwfl->lookup_module == NULL && errno == ENOMEM)
    return DWFL_E_NOMEM;
  if (mod == NULL || mod->nmappings > 0 || addr >= mod->high_addr)
    return DWFL_E_NOERROR;

  Dwfl_Error error = adopt (tracked, mod);
  *mappingp = map_find (tracked, addr);
  return error;
}

/* Replace [START, END) with ADDED, or with nothing if that is NULL.  */
static Dwfl_Error
replace (struct dwfl_tracked *tracked, Dwarf_Addr start, Dwarf_Addr end,
	 const struct dwfl_mapping *added)
{
  size_t first = map_search (tracked, start);
  size_t last = first;
  while (last < tracked->nmappings && tracked->mappings[last].start < end)
    last++;
  if (added == NULL && first == last)
    return DWFL_E_NOERROR;

  struct dwfl_mapping pieces[3];
  size_t count = 0;
  if (first < last && tracked->mappings[first].start < start)
    {
      pieces[count] = tracked->mappings[first];
      pieces[count++].end = start;
    }
  if (added != NULL)
    pieces[count++] = *added;
  if (first < last && tracked->mappings[last - 1].end > end)
    {
      pieces[count] = tracked->mappings[last - 1];
      pieces[count].offset += end - pieces[count].start;
      pieces[count++].start = end;
    }

  if (count > last - first)
    {
      size_t more = count - (last - first);
      if (tracked->nmappings + more > tracked->tracker->options.max_mappings)
	return DWFL_E_TOO_MANY_MAPPINGS;
      if (make_room (tracked, more) != DWFL_E_NOERROR)
	return DWFL_E_NOMEM;
    }
  splice_in (tracked, first, last, pieces, count);
  tracked->generation = tracker_new_id (tracked->tracker);
  return DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_map_remove (struct dwfl_tracked *tracked, Dwarf_Addr start,
		      Dwarf_Addr end)
{
  Dwfl_Error error = adopt_or_clear (tracked, start, end);
  if (error == DWFL_E_NOERROR)
    error = replace (tracked, start, end, NULL);

  /* Splitting a mapping has failed.  Forgetting too much can only cut stacks
     short, while keeping it could make them wrong.  */
  const struct dwfl_mapping *around;
  if (error != DWFL_E_NOERROR && (around = map_find (tracked, start)) != NULL)
    replace (tracked, around->start, MAX (around->end, end), NULL);
  return error;
}

Dwfl_Module *internal_function
__libdwfl_map_module (const struct dwfl_tracked *tracked,
		      const struct dwfl_shared_file *file, Dwarf_Addr bias)
{
  for (size_t i = map_search (tracked, bias + file->low);
       i < tracked->nmappings
       && tracked->mappings[i].start < bias + file->high;
       i++)
    if (tracked->mappings[i].file == file && tracked->mappings[i].bias == bias)
      return tracked->mappings[i].module;
  return NULL;
}

Dwfl_Error internal_function
__libdwfl_map_add (struct dwfl_tracked *tracked,
		   const struct dwfl_mapping *mapping)
{
  Dwfl_Error error = adopt_range (tracked, mapping->start, mapping->end);
  struct dwfl_mapping added = *mapping;
  added.module = NULL;
  if (error == DWFL_E_NOERROR && added.file != NULL && !added.file->missing)
    {
      added.module
	  = (__libdwfl_map_module (tracked, added.file, added.bias)
		 ?: add_module (tracked->dwfl, added.file, added.bias));
      if (added.module == NULL)
	error = DWFL_E_NOMEM;
      tracked->machine = tracked->machine ?: added.file->ehdr.e_machine;
    }

  if (error == DWFL_E_NOERROR)
    error = replace (tracked, added.start, added.end, &added);
  if (error != DWFL_E_NOERROR)
    {
      if (added.module != NULL && added.module->nmappings == 0)
	remove_module (added.module);
      __libdwfl_map_remove (tracked, added.start, added.end);
    }
  return error;
}

void internal_function
__libdwfl_map_free (struct dwfl_tracked *tracked)
{
  for (size_t i = 0; i < tracked->nmappings; i++)
    if (tracked->mappings[i].module != NULL)
      tracked->mappings[i].module->nmappings = 0;
    else
      __libdwfl_file_unref (tracked->mappings[i].file);
  free_mappings (tracked);
  tracked->mappings = NULL;
  tracked->nmappings = tracked->mappings_room = tracked->mappings_front = 0;
}

void internal_function
__libdwfl_map_clear (struct dwfl_tracked *tracked)
{
  __libdwfl_map_free (tracked);
  while (tracked->dwfl->modulelist != NULL)
    remove_module (tracked->dwfl->modulelist);
  tracked->generation = tracker_new_id (tracked->tracker);
  tracked->machine = EM_NONE;
  tracked->by_events = true;
}

/* Give TO the MAPPING of another process, which is above all that it has.  */
static Dwfl_Error
inherit (struct dwfl_tracked *to, struct dwfl_mapping mapping)
{
  struct dwfl_shared_file *missing = NULL;
  if (mapping.file != NULL && !mapping.file->missing)
    {
      mapping.module
	  = (__libdwfl_map_module (to, mapping.file, mapping.bias)
		 ?: add_module (to->dwfl, mapping.file, mapping.bias));
      if (mapping.module == NULL)
	return DWFL_E_NOMEM;
    }
  else if (mapping.module != NULL)
    {
      /* A classic module whose file was not found.  */
      struct wanted wanted;
      __libdwfl_want (&wanted, to,
		      &(Dwfl_Mapping){ .name = mapping.module->name });
      mapping.module = NULL;
      mapping.file = missing = __libdwfl_missing_file (&wanted, to->tracker);
      if (missing == NULL)
	return DWFL_E_NOMEM;
    }
  splice_in (to, to->nmappings, to->nmappings, &mapping, 1);
  __libdwfl_file_unref (missing);
  return DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_map_copy (struct dwfl_tracked *to, struct dwfl_tracked *from)
{
  Dwfl_Error error = adopt_range (from, 0, (Dwarf_Addr) -1);
  if (error == DWFL_E_NOERROR)
    error = make_room (to, from->nmappings);

  for (size_t i = 0; i < from->nmappings && error == DWFL_E_NOERROR; i++)
    error = inherit (to, from->mappings[i]);

  to->machine = from->machine;
  to->by_events = from->by_events;
  if (error == DWFL_E_NOERROR && from->by_events)
    to->generation = from->generation;
  return error;
}

void internal_function
__libdwfl_module_unmap (Dwfl_Module *mod)
{
  struct dwfl_tracked *tracked = mod->dwfl->tracked;
  size_t kept = 0;
  for (size_t i = 0; i < tracked->nmappings; i++)
    if (tracked->mappings[i].module != mod)
      tracked->mappings[kept++] = tracked->mappings[i];
  tracked->nmappings = kept;
  tracked->generation = tracker_new_id (tracked->tracker);
  /* The caller has taken to reporting modules itself.  */
  tracked->by_events = false;
  leave_backend (mod);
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
