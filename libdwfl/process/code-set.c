/* The generated code of a process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "process/code-set.h"

/* Return the index of the first range that ends above ADDR.  */
static size_t
search (const struct code_set *set, Dwarf_Addr addr)
{
  size_t low = 0, high = set->count;
  while (low < high)
    {
      size_t middle = low + (high - low) / 2;
      if (set->ranges[middle]->code.end <= addr)
	low = middle + 1;
      else
	high = middle;
    }
  return low;
}

static void
free_range (struct code_range *range)
{
  __libdwfl_table_free (range->rules);
  free (range);
}

void internal_function
__libdwfl_code_remove (struct dwfl_tracked *tracked, Dwarf_Addr start,
		       Dwarf_Addr end)
{
  struct code_set *set = tracked->code;
  if (set == NULL)
    return;
  size_t first = search (set, start), last = first;
  for (; last < set->count && set->ranges[last]->code.start < end; last++)
    free_range (set->ranges[last]);
  if (first == last)
    return;
  memmove (set->ranges + first, set->ranges + last,
	   (set->count - last) * sizeof (struct code_range *));
  set->count -= last - first;
}

/* Copy SIZE bytes of FROM to *NEXT and advance that, unless FROM is NULL.  */
static void *
keep (unsigned char **next, const void *from, size_t size)
{
  if (from == NULL)
    return NULL;
  *next = mempcpy (*next, from, size);
  return *next - size;
}

static struct code_range *
new_range (const Dwfl_Code *code)
{
  size_t name_size = code->name != NULL ? strlen (code->name) + 1 : 0;
  size_t byte_size = code->bytes != NULL ? code->end - code->start : 0;
  struct code_range *range
      = malloc (sizeof *range + code->eh_frame_size + byte_size + name_size);
  if (range == NULL)
    return NULL;

  *range = (struct code_range){ .code = *code };
  unsigned char *next = range->data;
  range->code.size = sizeof range->code;
  range->code.eh_frame = keep (&next, code->eh_frame, code->eh_frame_size);
  range->code.bytes = keep (&next, code->bytes, byte_size);
  range->code.name = keep (&next, code->name, name_size);
  return range;
}

static struct code_set *
get_set (struct dwfl_tracked *tracked)
{
  if (tracked->code == NULL)
    tracked->code = calloc (1, sizeof *tracked->code);
  return tracked->code;
}

static bool
make_room (struct code_set *set)
{
  if (set->count < set->room)
    return true;
  size_t room = 2 * set->room + 16;
  void *ranges = realloc (set->ranges, room * sizeof (struct code_range *));
  if (ranges == NULL)
    return false;
  set->ranges = ranges;
  set->room = room;
  return true;
}

Dwfl_Error internal_function
__libdwfl_code_add (struct dwfl_tracked *tracked, const Dwfl_Code *code)
{
  /* CODE may be one of those that it replaces.  They go even after an error,
     as they would give wrong frames.  */
  struct code_range *range = new_range (code);
  __libdwfl_code_remove (tracked, code->start, code->end);
  struct code_set *set = get_set (tracked);
  bool full
      = (set != NULL
	 && set->count >= tracked_common (tracked)->options.max_mappings);
  if (range == NULL || set == NULL || full || !make_room (set))
    {
      free (range);
      return full ? DWFL_E_TOO_MANY_MAPPINGS : DWFL_E_NOMEM;
    }

  range->turn = set->finding ? set->turn : NOT_FOUND;
  size_t at = search (set, range->code.start);
  memmove (set->ranges + at + 1, set->ranges + at,
	   (set->count++ - at) * sizeof (struct code_range *));
  set->ranges[at] = range;
  return DWFL_E_NOERROR;
}

void internal_function
__libdwfl_code_clear (struct dwfl_tracked *tracked)
{
  struct code_set *set = tracked->code;
  if (set == NULL)
    return;
  __libdwfl_code_remove (tracked, 0, (Dwarf_Addr) -1);
  __libdwfl_chain_clear (&set->rules, free);
  free (set->ranges);
  free (set);
  tracked->code = NULL;
}

Dwfl_Error internal_function
__libdwfl_code_copy (struct dwfl_tracked *to, const struct dwfl_tracked *from)
{
  const struct code_set *set = from->code;
  Dwfl_Error error = DWFL_E_NOERROR;
  for (size_t i = 0; set != NULL && i < set->count && !error; i++)
    if (set->ranges[i]->turn == NOT_FOUND)
      error = __libdwfl_code_add (to, &set->ranges[i]->code);
  return error;
}

struct code_range *internal_function
__libdwfl_code_known (const struct dwfl_tracked *tracked, Dwarf_Addr addr)
{
  const struct code_set *set = tracked->code;
  if (set == NULL)
    return NULL;
  size_t i = search (set, addr);
  return (i < set->count && set->ranges[i]->code.start <= addr ? set->ranges[i]
							       : NULL);
}

struct code_range *internal_function
__libdwfl_code_find (struct dwfl_tracked *tracked, Dwarf_Addr addr,
		     bool current)
{
  struct code_set *set = tracked->code;
  struct code_range *range = __libdwfl_code_known (tracked, addr);
  if (range != NULL
      && range->turn >= (current ? set->turn : set->trusted_turn))
    return range;

  const struct tracker_common *common = tracked_common (tracked);
  const struct dwfl_mapping *mapping = map_find (tracked, addr);
  if (common->code_finder == NULL || mapping == NULL || mapping->file != NULL
      || (set = get_set (tracked)) == NULL || set->finding)
    return range;

  set->finding = true;
  common->code_finder (tracked->dwfl, addr,
		       range != NULL ? &range->code : NULL,
		       common->code_finder_arg);
  set->finding = false;
  range = __libdwfl_code_known (tracked, addr);
  if (range != NULL)
    range->turn = set->turn;
  return range;
}
