/* Keep the map of a process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/mapping-identity.h"
#include "process/map-splice.h"
#include "process/process-map.h"

/* Fill in [START, END), which is about to change.  A module that was left out
   would come back later, over what has replaced it.  */
static Dwfl_Error
fill_or_clear (struct dwfl_tracked *tracked, Dwarf_Addr start, Dwarf_Addr end)
{
  Dwfl_Error error = tracked->source->fill (tracked, start, end);
  if (error != DWFL_E_NOERROR)
    __libdwfl_map_clear (tracked);
  return error;
}

/* Replace [START, END) with ADDED, or with nothing if that is NULL.  */
static Dwfl_Error
replace (struct dwfl_tracked *tracked, Dwarf_Addr start, Dwarf_Addr end,
	 const struct dwfl_mapping *added)
{
  size_t first = map_search (tracked, start);
  size_t last = first;
  while (last < tracked->mappings.count
	 && tracked->mappings.items[last].start < end)
    last++;
  if (added == NULL && first == last)
    return DWFL_E_NOERROR;

  struct dwfl_mapping pieces[3];
  size_t count = 0;
  if (first < last && tracked->mappings.items[first].start < start)
    {
      pieces[count] = tracked->mappings.items[first];
      pieces[count++].end = start;
    }
  if (added != NULL)
    pieces[count++] = *added;
  if (first < last && tracked->mappings.items[last - 1].end > end)
    {
      pieces[count] = tracked->mappings.items[last - 1];
      pieces[count].offset += end - pieces[count].start;
      pieces[count++].start = end;
    }

  if (count > last - first)
    {
      size_t more = count - (last - first);
      if (tracked->mappings.count + more
	  > tracked_common (tracked)->options.max_mappings)
	return DWFL_E_TOO_MANY_MAPPINGS;
      if (__libdwfl_mappings_reserve (&tracked->mappings, more)
	  != DWFL_E_NOERROR)
	return DWFL_E_NOMEM;
    }
  __libdwfl_map_splice (tracked, first, last, pieces, count);
  map_changed (tracked);
  return DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_map_remove (struct dwfl_tracked *tracked, Dwarf_Addr start,
		      Dwarf_Addr end)
{
  Dwfl_Error error = fill_or_clear (tracked, start, end);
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
       i < tracked->mappings.count
       && tracked->mappings.items[i].start < bias + file->high;
       i++)
    if (tracked->mappings.items[i].file == file
	&& tracked->mappings.items[i].bias == bias)
      return tracked->mappings.items[i].module;
  return NULL;
}

Dwfl_Error internal_function
__libdwfl_map_add (struct dwfl_tracked *tracked,
		   const struct dwfl_mapping *mapping)
{
  Dwfl_Error error
      = tracked->source->fill (tracked, mapping->start, mapping->end);
  struct dwfl_mapping added = *mapping;
  added.module = NULL;
  if (error == DWFL_E_NOERROR && added.file != NULL && !added.file->missing)
    {
      added.module = (__libdwfl_map_module (tracked, added.file, added.bias)
			  ?: __libdwfl_add_module (tracked->dwfl, added.file,
						   added.bias));
      if (added.module == NULL)
	error = DWFL_E_NOMEM;
      tracked->machine = tracked->machine ?: added.file->ehdr.e_machine;
    }

  if (error == DWFL_E_NOERROR)
    error = replace (tracked, added.start, added.end, &added);
  if (error != DWFL_E_NOERROR)
    {
      if (added.module != NULL && added.module->nmappings == 0)
	__libdwfl_remove_module (added.module);
      __libdwfl_map_remove (tracked, added.start, added.end);
    }
  return error;
}

static bool
any_mapping (const struct dwfl_mapping *mapping __attribute__ ((unused)),
	     const void *arg __attribute__ ((unused)))
{
  return true;
}

void internal_function
__libdwfl_map_free (struct dwfl_tracked *tracked)
{
  __libdwfl_map_drop (tracked, any_mapping, NULL);
  __libdwfl_mappings_clear (&tracked->mappings);
}

void internal_function
__libdwfl_map_clear (struct dwfl_tracked *tracked)
{
  __libdwfl_map_free (tracked);
  while (tracked->dwfl->modulelist != NULL)
    __libdwfl_remove_module (tracked->dwfl->modulelist);
  map_changed (tracked);
  tracked->machine = EM_NONE;
  tracked->source = &__libdwfl_map_from_events;
}

/* Give TO the MAPPING of another process, which is above all that it has.  */
static Dwfl_Error
inherit (struct dwfl_tracked *to, struct dwfl_mapping mapping)
{
  struct dwfl_shared_file *missing = NULL;
  if (mapping.file != NULL && !mapping.file->missing)
    {
      mapping.module = (__libdwfl_map_module (to, mapping.file, mapping.bias)
			    ?: __libdwfl_add_module (to->dwfl, mapping.file,
						     mapping.bias));
      if (mapping.module == NULL)
	return DWFL_E_NOMEM;
    }
  else if (mapping.module != NULL)
    {
      /* A classic module whose file was not found.  */
      struct wanted wanted;
      __libdwfl_want (&wanted, to->dwfl,
		      &(Dwfl_Mapping){ .name = mapping.module->name });
      mapping.module = NULL;
      mapping.file = missing
	  = __libdwfl_missing_file (&wanted, to->view.elftab);
      if (missing == NULL)
	return DWFL_E_NOMEM;
    }
  __libdwfl_map_splice (to, to->mappings.count, to->mappings.count, &mapping,
			1);
  __libdwfl_file_unref (missing);
  return DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_map_copy (struct dwfl_tracked *to, struct dwfl_tracked *from)
{
  Dwfl_Error error = from->source->fill (from, 0, (Dwarf_Addr) -1);
  if (error == DWFL_E_NOERROR)
    error = __libdwfl_mappings_reserve (&to->mappings, from->mappings.count);

  for (size_t i = 0; i < from->mappings.count && error == DWFL_E_NOERROR; i++)
    error = inherit (to, from->mappings.items[i]);

  to->machine = from->machine;
  to->source = from->source;
  if (error == DWFL_E_NOERROR && from->source->complete)
    to->generation = from->generation;
  return error;
}
