/* The contents of a JIT compiler's /tmp/perf-PID.map.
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

/* What is left of one line's function.  */
struct range
{
  uint64_t start;
  uint64_t last; /* Inclusive.  */
  uint64_t entry;
  char name[];
};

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
  const struct range *a = left, *b = right;
  return (a->start > b->last) - (a->last < b->start);
}

static struct range *
find_overlap (const struct jit_map *map, uint64_t start, uint64_t last)
{
  struct range key = { .start = start, .last = last };
  struct range **found = tfind (&key, &map->ranges, compare_ranges);
  return found != NULL ? *found : NULL;
}

static size_t
range_size (const char *name)
{
  return sizeof (struct range) + strlen (name) + 1;
}

static void
insert (struct jit_map *map, uint64_t start, uint64_t last, uint64_t entry,
	const char *name)
{
  struct range *range = xmalloc (range_size (name));
  *range = (struct range){ .start = start, .last = last, .entry = entry };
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

static void
add_line (struct jit_map *map)
{
  uint64_t start, last;
  const char *name = parse_line (map, &start, &last);
  map->line_length = 0;
  if (name == NULL)
    return;

  for (struct range *old; (old = find_overlap (map, start, last)) != NULL;)
    {
      tdelete (old, &map->ranges, compare_ranges);
      if (old->start < start)
	insert (map, old->start, start - 1, old->entry, old->name);
      if (old->last > last)
	insert (map, last + 1, old->last, old->entry, old->name);
      map->bytes -= range_size (old->name) + RANGE_OVERHEAD;
      free (old);
    }
  insert (map, start, last, start, name);
}

struct jit_map *
jit_map_new (size_t max_bytes)
{
  struct jit_map *map = xcalloc (1, sizeof *map);
  map->max_bytes = max_bytes;
  return map;
}

bool
jit_map_feed (struct jit_map *map, const char *data, size_t size)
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

      add_line (map);
      data += length + 1;
      size -= length + 1;
    }

  if (map->bytes <= map->max_bytes)
    return true;
  tdestroy (map->ranges, free);
  map->ranges = NULL;
  return false;
}

const char *
jit_map_find (const struct jit_map *map, uint64_t address, uint64_t *offset)
{
  const struct range *range = find_overlap (map, address, address);
  if (range == NULL)
    return NULL;
  *offset = address - range->entry;
  return range->name;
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
