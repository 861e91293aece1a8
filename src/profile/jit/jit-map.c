/* Which function a JIT compiler has put where.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include "../common/hex.h"
#include "../common/text.h"
#include "jit-map.h"

/* The rest of a longer line is dropped.  Enough is left for its name to be
   shown as cut.  */
#define MAX_LINE (TEXT_SIZE + 128)

/* About what malloc and tsearch add to each range.  */
#define RANGE_OVERHEAD 48

struct jit_map
{
  void *ranges; /* A tsearch tree.  No two overlap.  */
  size_t bytes, max_bytes;
  size_t line_length;
  char line[MAX_LINE + 1];
};

static int
compare_ranges (const void *left, const void *right)
{
  const struct jit_range *a = left, *b = right;
  return (a->start > b->last) - (a->last < b->start);
}

static struct jit_range *
find_overlap (const struct jit_map *map, uint64_t start, uint64_t last)
{
  struct jit_range key = { .start = start, .last = last };
  struct jit_range **found = tfind (&key, &map->ranges, compare_ranges);
  return found != NULL ? *found : NULL;
}

static size_t
range_size (const char *name)
{
  return sizeof (struct jit_range) + strlen (name) + 1;
}

static void
insert (struct jit_map *map, uint64_t start, uint64_t last, uint64_t entry,
	const char *name, struct jit_records records)
{
  struct jit_range *range = xmalloc (range_size (name));
  *range = (struct jit_range){ start, last, entry, records };
  memcpy (range->name, name, strlen (name) + 1);
  map->bytes += range_size (name) + RANGE_OVERHEAD;
  if (tsearch (range, &map->ranges, compare_ranges) == NULL)
    {
      free (range);
      map->max_bytes = 0;
    }
}

/* Return the name in MAP's current line and set its *START and *LAST, or
   return NULL if the line is not valid.  */
static const char *
parse_line (struct jit_map *map, uint64_t *start, uint64_t *last)
{
  char *line = map->line;
  size_t length = map->line_length;
  line[length - (length > 0 && line[length - 1] == '\r')] = '\0';

  uint64_t size;
  char *name = hex_field (line + strspn (line, " \t"), start);
  if (name == NULL || (name = hex_field (name, &size)) == NULL
      || name[0] == '\0' || size == 0 || size - 1 > UINT64_MAX - *start)
    return NULL;
  *last = *start + (size - 1);
  return name;
}

bool
jit_map_set (struct jit_map *map, Dwfl *dwfl, uint64_t start, uint64_t last,
	     const char *name, struct jit_records records)
{
  if (map->bytes > map->max_bytes)
    return false;
  for (struct jit_range *old; (old = find_overlap (map, start, last)) != NULL;)
    {
      tdelete (old, &map->ranges, compare_ranges);
      if (old->start < start)
	insert (map, old->start, start - 1, old->entry, old->name,
		old->records);
      if (old->last > last)
	insert (map, last + 1, old->last, old->entry, old->name, old->records);
      map->bytes -= range_size (old->name) + RANGE_OVERHEAD;
      free (old);
    }
  if (name != NULL)
    insert (map, start, last, start, name, records);
  dwfl_forget_code (dwfl, start, last + 1);
  if (map->bytes <= map->max_bytes)
    return true;

  tdestroy (map->ranges, free);
  map->ranges = NULL;
  dwfl_forget_code (dwfl, 0, UINT64_MAX);
  return false;
}

static void
add_line (struct jit_map *map, Dwfl *dwfl)
{
  uint64_t start, last;
  const char *name = parse_line (map, &start, &last);
  map->line_length = 0;
  if (name != NULL)
    jit_map_set (map, dwfl, start, last, name, (struct jit_records){ 0 });
}

struct jit_map *
jit_map_new (size_t max_bytes)
{
  struct jit_map *map = xcalloc (1, sizeof *map);
  map->max_bytes = max_bytes;
  return map;
}

bool
jit_map_feed (struct jit_map *map, Dwfl *dwfl, const char *data, size_t size)
{
  while (size > 0 && map->bytes <= map->max_bytes)
    {
      const char *newline = memchr (data, '\n', size);
      size_t length = newline != NULL ? (size_t) (newline - data) : size;
      size_t room = MAX_LINE - map->line_length;
      size_t taken = length < room ? length : room;
      memcpy (map->line + map->line_length, data, taken);
      map->line_length += taken;
      if (newline == NULL)
	break;

      add_line (map, dwfl);
      data += length + 1;
      size -= length + 1;
    }
  return map->bytes <= map->max_bytes;
}

const struct jit_range *
jit_map_find (const struct jit_map *map, uint64_t address)
{
  return map != NULL ? find_overlap (map, address, address) : NULL;
}

void
jit_map_gap (const struct jit_map *map, uint64_t address, uint64_t *start,
	     uint64_t *end)
{
  const struct jit_range *near;
  while (map != NULL && *start < *end
	 && (near = find_overlap (map, *start, *end - 1)) != NULL)
    if (near->last < address)
      *start = near->last + 1;
    else
      *end = near->start;
}

const char *
jit_map_find_last (struct jit_map *map, uint64_t address, uint64_t *offset)
{
  uint64_t start, last;
  const char *name = parse_line (map, &start, &last);
  if (name == NULL || address < start || address > last)
    return NULL;
  *offset = address - start;
  return name;
}

void
jit_map_free (struct jit_map *map)
{
  if (map != NULL)
    tdestroy (map->ranges, free);
  free (map);
}
