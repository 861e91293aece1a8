/* Change mappings, and with them what they refer to.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process/map-splice.h"

static void
hold (const struct dwfl_mapping *mapping)
{
  if (mapping->module != NULL)
    mapping->module->nmappings++;
  else
    __libdwfl_file_ref (mapping->file);
}

/* Return MAPPING's module if this was the last mapping of that.  */
static Dwfl_Module *
release (const struct dwfl_mapping *mapping)
{
  if (mapping->module != NULL)
    return --mapping->module->nmappings == 0 ? mapping->module : NULL;
  __libdwfl_file_unref (mapping->file);
  return NULL;
}

void internal_function
__libdwfl_map_splice (struct dwfl_tracked *tracked, size_t first, size_t last,
		      const struct dwfl_mapping *added, size_t count)
{
  for (size_t i = 0; i < count; i++)
    hold (&added[i]);
  for (size_t i = first; i < last; i++)
    {
      const struct dwfl_mapping *replaced = &tracked->mappings.items[i];
      if (replaced->module != NULL)
	replaced->module->mapped = MAPPED_BY_EVENTS;
      Dwfl_Module *unused = release (replaced);
      if (unused != NULL)
	__libdwfl_remove_module (unused);
    }
  __libdwfl_mappings_splice (&tracked->mappings, first, last, added, count);
}

void internal_function
__libdwfl_map_drop (struct dwfl_tracked *tracked,
		    bool (*drop) (const struct dwfl_mapping *, const void *),
		    const void *arg)
{
  struct mapping_list *list = &tracked->mappings;
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++)
    {
      Dwfl_Module *unused;
      if (!drop (&list->items[i], arg))
	list->items[kept++] = list->items[i];
      else if ((unused = release (&list->items[i])) != NULL)
	unused->mapped = 0;
    }
  list->count = kept;
}
