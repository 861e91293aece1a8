/* The mappings of one process, as a Sysprof capture describes them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* Sysprof keeps one address space for a PID over the whole capture, and of
   two mappings that overlap it drops one.  So a file that takes the addresses
   of another, after exec or dlclose, is moved to free ones along with its
   frames.  Only their top 16 bits change.  */

#include <config.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "sysprof-maps.h"

#define SHIFT_STEP (UINT64_C (1) << 48)
/* Any further files of a process are not kept apart from each other.  */
#define MAX_FILES 4096

struct written_map
{
  Dwarf_Addr start;
  Dwarf_Addr end;
  Dwarf_Off offset;
  uint64_t file_id;
  uint64_t shift; /* Added to its addresses in the capture.  */
};

static void
append (struct map_list *list, const struct written_map *map)
{
  if ((list->count & (list->count - 1)) == 0)
    list->at = xrealloc (list->at, (2 * list->count + 1) * sizeof *map);
  list->at[list->count++] = *map;
}

static bool
same_map (const struct written_map *a, const struct written_map *b)
{
  return memcmp (a, b, offsetof (struct written_map, shift)) == 0;
}

/* Give MAP a shift at which it overlaps no other mapping of a file.  */
static void
find_room (struct sysprof_maps *maps, struct written_map *map)
{
  for (size_t i = 0; i < maps->files.count; i++)
    {
      const struct written_map *old = &maps->files.at[i];
      if (same_map (old, map))
	{
	  map->shift = old->shift;
	  return;
	}
      if (old->start < map->end && map->start < old->end)
	map->shift = MAX (map->shift, old->shift + SHIFT_STEP);
    }
  maps->moved |= map->shift != 0;
  if (maps->files.count < MAX_FILES)
    append (&maps->files, map);
}

static void
write_map (struct capture *capture, const struct event *event,
	   const Dwfl_Mapping_Info *info, uint64_t shift)
{
  /* Sysprof opens the file by itself, and checks its inode.  */
  const char *path = info->name ?: "//anon";
  uint64_t inode = info->inode;
  struct stat status;
  if (info->path != NULL && info->path[0] == '/'
      && !startswith (info->path, "/proc/") && stat (info->path, &status) == 0)
    {
      path = info->path;
      inode = status.st_ino;
    }

  capture_begin (capture, SYSPROF_MAP, event);
  capture_put64 (capture, info->start + shift);
  capture_put64 (capture, info->end + shift);
  capture_put64 (capture, info->offset);
  capture_put64 (capture, inode);
  capture_put_string (capture, path);
  if (info->build_id_len != 0 && info->build_id_len <= MAX_BUILD_ID_SIZE)
    {
      char text[2 * MAX_BUILD_ID_SIZE + 2] = "@";
      for (size_t i = 0; i < info->build_id_len; i++)
	snprintf (text + 1 + 2 * i, 3, "%02x", info->build_id[i]);
      capture_put_string (capture, text);
    }
  capture_end (capture);
}

void
sysprof_maps_update (struct sysprof_maps *maps, struct capture *capture,
		     const struct stack *stack)
{
  struct map_list old = maps->current;
  size_t next = 0;
  maps->current = (struct map_list){ NULL, 0 };
  Dwfl_Mapping_Info info = { .size = sizeof info };
  while (dwfl_mapping_info (stack->dwfl, info.end, &info) == 0)
    {
      struct written_map map
	  = { info.start, info.end, info.offset, info.file_id, 0 };
      while (next < old.count && old.at[next].start < map.start)
	next++;
      if (next < old.count && same_map (&old.at[next], &map))
	map = old.at[next];
      else
	{
	  /* Generated code is named by its true address.  */
	  if (info.module != NULL)
	    find_room (maps, &map);
	  write_map (capture, stack->event, &info, map.shift);
	}
      append (&maps->current, &map);
    }
  free (old.at);
}

static int
compare_address (const void *key, const void *element)
{
  Dwarf_Addr address = *(const Dwarf_Addr *) key;
  const struct written_map *map = element;
  return (address >= map->end) - (address < map->start);
}

void
sysprof_maps_put_stack (const struct sysprof_maps *maps,
			struct capture *capture, const struct stack *stack,
			size_t count)
{
  if (!maps->moved || maps->current.count == 0)
    {
      capture_put_addresses (capture, stack->pcs, count);
      return;
    }
  for (size_t i = 0; i < count; i++)
    {
      Dwarf_Addr address = stack_address (stack, i);
      const struct written_map *map
	  = bsearch (&address, maps->current.at, maps->current.count,
		     sizeof *map, compare_address);
      capture_put64 (capture, stack->pcs[i] + (map != NULL ? map->shift : 0));
    }
}

void
sysprof_maps_free (struct sysprof_maps *maps)
{
  free (maps->current.at);
  free (maps->files.at);
}
