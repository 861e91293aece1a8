/* The contents of a JIT compiler's /tmp/perf-PID.map.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JIT_MAP_H
#define PROFILE_JIT_MAP_H 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each line is "START SIZE NAME", with hexadecimal numbers.  A later line
   replaces whatever it overlaps.  Other lines are ignored.  */
struct jit_map;

/* Make an empty map that will hold about MAX_BYTES at most.  */
struct jit_map *jit_map_new (size_t max_bytes);

/* Add the next SIZE bytes of the file.  A line counts once its newline has
   come.  Returns false if the map is full, and then it names nothing, since
   what it holds may have been replaced.  */
bool jit_map_feed (struct jit_map *map, const char *data, size_t size);

/* Return the function that holds ADDRESS and set *OFFSET, or return NULL.
   The name is valid until MAP changes.  */
const char *jit_map_find (const struct jit_map *map, uint64_t address,
			  uint64_t *offset);

/* Likewise, but for only a last line that has no newline.  */
const char *jit_map_find_last (struct jit_map *map, uint64_t address,
			       uint64_t *offset);

void jit_map_free (struct jit_map *map);

#endif /* jit-map.h */
