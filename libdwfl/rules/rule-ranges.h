/* Packed rules for ranges of a file's code, which are read without a lock.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _RULE_RANGES_H
#define _RULE_RANGES_H 1

#include "libdwflP.h"

/* Most of a function has one rule.  A table by address has to learn it anew at
   each instruction, and spreads it over as many cache lines.  This one has a
   slot for each block of code, in the order of the code, with the first
   range in that block that was worth keeping.

   A slot is 0, or a packed rule in its high half and a range in its low half.
   It is written once.  The range is its first offset, but with its size in
   SIZE_BITS, which the slot's index implies.  */
#define BLOCK_SHIFT 7
#define MIN_SLOTS (2u << BLOCK_SHIFT)
#define SIZE_BITS ((MIN_SLOTS - 1) << BLOCK_SHIFT)

struct rule_ranges
{
  uint32_t mask; /* One less than the number of slots.  */
  uint64_t slots[] __attribute__ ((aligned (8)));
};

/* Return the packed rule for the byte at OFFSET, or 0.  */
static inline uint32_t
range_probe (const uint64_t *slots, uint32_t mask, uint32_t offset)
{
  uint64_t slot = __atomic_load_n (&slots[(offset >> BLOCK_SHIFT) & mask],
				   __ATOMIC_RELAXED);
  uint32_t into = (offset & ~SIZE_BITS) - ((uint32_t) slot & ~SIZE_BITS);
  return into < (slot & SIZE_BITS) >> BLOCK_SHIFT ? slot >> 32 : 0;
}

/* Return a malloc'd table of at most MAX slots for SIZE bytes of code, and add
   its size to *BYTES.  Returns NULL if MAX or memory is too little.  */
extern struct rule_ranges *__libdwfl_ranges_new (GElf_Addr size, size_t max,
						 size_t *bytes)
    internal_function;

/* Note as much as fits of the range [START, END), near OFFSET.  There must be
   only one writer at a time.  */
extern void __libdwfl_ranges_add (struct rule_ranges *ranges, uint32_t offset,
				  uint32_t start, uint32_t end,
				  uint32_t packed) internal_function;

#endif /* rule-ranges.h */
