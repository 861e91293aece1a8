/* Packed rules for ranges of a file's code, which are read without a lock.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "rules/rule-ranges.h"

#define BLOCK (1u << BLOCK_SHIFT)
#define MAX_SLOTS (1u << 17)

/* A row of a prologue would take the slot from the function's body.  */
#define MIN_RANGE (BLOCK / 6)

/* Slots are filled this far to each side of the address that was asked for. */
#define FILL_DISTANCE (8 * BLOCK)

struct rule_ranges *internal_function
__libdwfl_ranges_new (GElf_Addr size, size_t max, size_t *bytes)
{
  size_t count = MIN_SLOTS;
  while (count < size / BLOCK && 2 * count <= MIN (max, MAX_SLOTS))
    count *= 2;
  size_t total = sizeof (struct rule_ranges) + count * sizeof (uint64_t);
  struct rule_ranges *ranges = count <= max ? calloc (1, total) : NULL;
  if (ranges != NULL)
    {
      ranges->mask = count - 1;
      *bytes += total;
    }
  return ranges;
}

void internal_function
__libdwfl_ranges_add (struct rule_ranges *ranges, uint32_t offset,
		      uint32_t start, uint32_t end, uint32_t packed)
{
  uint32_t home = offset - offset % BLOCK;
  start = MAX (start, home - MIN (home, FILL_DISTANCE));
  end = MIN (end, home + BLOCK + FILL_DISTANCE);
  for (uint32_t size; start < end; start += size)
    {
      size = MIN (end - start, BLOCK - start % BLOCK);
      uint64_t *slot = &ranges->slots[start / BLOCK & ranges->mask];
      uint32_t range = (start & ~SIZE_BITS) | size << BLOCK_SHIFT;
      if (size >= MIN_RANGE && *slot == 0)
	__atomic_store_n (slot, (uint64_t) packed << 32 | range,
			  __ATOMIC_RELAXED);
    }
}
