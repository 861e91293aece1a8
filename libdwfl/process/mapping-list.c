/* The executable memory of a process, as a sorted array.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "process/mapping-list.h"

#define LARGE_MAP 64

static void
free_mappings (struct mapping_list *list)
{
  if (list->items != NULL && list->items != list->few)
    free (list->items - list->front);
}

/* The kernel hands out addresses downward, and /proc lists them upward.  So an
   array that is costly to move gets room at both of its ends.  */
Dwfl_Error internal_function
__libdwfl_mappings_reserve (struct mapping_list *list, size_t more)
{
  if (list->items == NULL)
    {
      list->items = list->few;
      list->room = sizeof list->few / sizeof *list->few;
    }

  size_t count = list->count;
  size_t front = count < LARGE_MAP ? 0 : count / 4 + more;
  if (count + more <= list->room && (front == 0 || more <= list->front))
    return DWFL_E_NOERROR;

  size_t room = MAX (count + more, count * 3 / 2 + 6);
  struct dwfl_mapping *block = malloc ((front + room) * sizeof *block);
  if (block == NULL)
    return DWFL_E_NOMEM;
  memcpy (block + front, list->items, count * sizeof *block);
  free_mappings (list);
  list->items = block + front;
  list->front = front;
  list->room = room;
  return DWFL_E_NOERROR;
}

void internal_function
__libdwfl_mappings_splice (struct mapping_list *list, size_t first,
			   size_t last, const struct dwfl_mapping *added,
			   size_t count)
{
  struct dwfl_mapping *mappings = list->items;

  /* Move whichever side is shorter.  */
  ssize_t growth = count - (last - first);
  if (list->count >= LARGE_MAP && first < list->count - last
      && growth <= (ssize_t) list->front)
    {
      list->items
	  = memmove (mappings - growth, mappings, first * sizeof *mappings);
      list->front -= growth;
      list->room += growth;
    }
  else if (growth != 0)
    memmove (&mappings[first + count], &mappings[last],
	     (list->count - last) * sizeof *mappings);
  memcpy (&list->items[first], added, count * sizeof *mappings);
  list->count += growth;
}

void internal_function
__libdwfl_mappings_clear (struct mapping_list *list)
{
  free_mappings (list);
  list->items = NULL;
  list->count = list->room = list->front = 0;
}
