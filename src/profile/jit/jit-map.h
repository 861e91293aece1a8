/* Which function a JIT compiler has put where.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JIT_MAP_H
#define PROFILE_JIT_MAP_H 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include ELFUTILS_HEADER (dwfl)

/* Where the records of a function are in a jitdump, or 0.  */
struct jit_records
{
  uint64_t load, lines, table;
  uint64_t time; /* When it came to its address.  */
};

/* What is left of one function.  */
struct jit_range
{
  uint64_t start;
  uint64_t last; /* Inclusive.  */
  uint64_t entry;
  struct jit_records records;
  char name[];
};

/* A later function replaces whatever it overlaps.  The calls that take a DWFL,
   which may be NULL, have it forget the code there.  */
struct jit_map;

#define JIT_MAP_BYTES (128 << 20)

/* Make an empty map that will hold about MAX_BYTES at most.  */
struct jit_map *jit_map_new (size_t max_bytes);

/* Put NAME at [START, LAST], or nothing if that is NULL.  Returns false if the
   map is full, and then it names nothing, since what it holds may have been
   replaced.  */
bool jit_map_set (struct jit_map *map, Dwfl *dwfl, uint64_t start,
		  uint64_t last, const char *name, struct jit_records records);

/* Likewise for the next SIZE bytes of a /tmp/perf-PID.map.  Each line is
   "START SIZE NAME", with hexadecimal numbers, and counts once its newline has
   come.  Other lines are ignored.  */
bool jit_map_feed (struct jit_map *map, Dwfl *dwfl, const char *data,
		   size_t size);

/* Return the function that holds ADDRESS, or NULL.  It is valid until MAP,
   which may be NULL, changes.  */
const struct jit_range *jit_map_find (const struct jit_map *map,
				      uint64_t address);

/* Narrow [*START, *END) to the gap around ADDRESS between the functions of
 * MAP, which may be NULL.  */
void jit_map_gap (const struct jit_map *map, uint64_t address, uint64_t *start,
		  uint64_t *end);

/* Return the name of ADDRESS and set *OFFSET, if it is in a last line that has
   no newline.  */
const char *jit_map_find_last (struct jit_map *map, uint64_t address,
			       uint64_t *offset);

void jit_map_free (struct jit_map *map);

#endif /* jit-map.h */
