/* Packed rules for ranges of a file's code, which are read without a lock.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "rule-spans.h"

#define STRETCH (1u << STRETCH_SHIFT)
#define MAX_SPANS (1u << 17)

/* A row of a prologue would take the slot from the function's body.  */
#define MIN_RANGE (STRETCH / 6)

/* Slots are filled this far to each side of the address that was asked for. */
#define REACH (8 * STRETCH)

struct rule_spans *internal_function
__libdwfl_spans_new (GElf_Addr size, size_t max, size_t *bytes)
{
  size_t count = MIN_SPANS;
  while (count < size / STRETCH && 2 * count <= MIN (max, MAX_SPANS))
    count *= 2;
  size_t total = sizeof (struct rule_spans) + count * sizeof (uint64_t);
  struct rule_spans *spans = count <= max ? calloc (1, total) : NULL;
  if (spans != NULL)
    {
      spans->mask = count - 1;
      *bytes += total;
    }
  return spans;
}

void internal_function
__libdwfl_spans_add (struct rule_spans *spans, uint32_t offset, uint32_t start,
		     uint32_t end, uint32_t packed)
{
  uint32_t home = offset - offset % STRETCH;
  start = MAX (start, home - MIN (home, REACH));
  end = MIN (end, home + STRETCH + REACH);
  for (uint32_t size; start < end; start += size)
    {
      size = MIN (end - start, STRETCH - start % STRETCH);
      uint64_t *slot = &spans->slots[start / STRETCH & spans->mask];
      uint32_t range = (start & ~SIZE_BITS) | size << STRETCH_SHIFT;
      if (size >= MIN_RANGE && *slot == 0)
	__atomic_store_n (slot, (uint64_t) packed << 32 | range,
			  __ATOMIC_RELAXED);
    }
}
