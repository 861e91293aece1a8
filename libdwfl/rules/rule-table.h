/* A hash table of a file's addresses that is read without a lock.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _RULE_TABLE_H
#define _RULE_TABLE_H 1

#include "rules/rule.h"

/* A slot is 0, or a key in its low half and a packed rule in its high half.
   It is written once, by a release store that follows that of its entry in
   RULES.

   A table that is outgrown stays as it is until the file is freed, so a reader
   can keep using one; it only misses more.  */
struct rule_table
{
  struct rule_table *older;
  const struct dwfl_rule **rules; /* NULL in a table of packed rules.  */
  uint32_t count;		  /* Of used slots; for the writer only.  */
  uint32_t nslots;		  /* The last one is never used.  */
  uint32_t shift;
  uint64_t slots[] __attribute__ ((aligned (8)));
};

static inline size_t
rule_first_slot (uint32_t key, uint32_t shift)
{
  return (uint32_t) (key * 0x9e3779b1u) >> shift;
}

/* Return the packed rule for KEY, or 0.  This follows no pointer from a slot,
   and so needs no ordering.  */
static inline uint32_t
rule_probe (const uint64_t *slots, uint32_t shift, uint32_t key)
{
  /* Which of two slots has it cannot be predicted, so take no branch.  */
  const uint64_t *slot = &slots[rule_first_slot (key, shift)];
  uint64_t first = __atomic_load_n (slot++, __ATOMIC_RELAXED);
  uint64_t second = __atomic_load_n (slot++, __ATOMIC_RELAXED);
  uint64_t mask = -(uint64_t) ((uint32_t) first == key);
  uint64_t found = (first & mask) | (second & ~mask);
  while (unlikely ((uint32_t) found != key) && found != 0)
    found = __atomic_load_n (slot++, __ATOMIC_RELAXED);
  return found >> 32;
}

/* Return the whole rule that TABLE, which may be NULL, has for KEY.  */
static inline const struct dwfl_rule *
table_rule (const struct rule_table *table, uint32_t key)
{
  if (table == NULL)
    return NULL;
  for (size_t i = rule_first_slot (key, table->shift);; i++)
    {
      uint64_t slot = __atomic_load_n (&table->slots[i], __ATOMIC_ACQUIRE);
      if (slot == 0)
	return NULL;
      if ((uint32_t) slot == key)
	return table->rules[i];
    }
}

/* Add KEY, which is not 0, with PACKED or with RULE; a table has only the one
   kind.  This may publish a new table in *TABLEP, by a release store, and then
   adds its size to *BYTES.  Returns false if it lacks room or memory.  */
extern bool __libdwfl_table_add (struct rule_table **tablep, uint32_t key,
				 uint32_t packed, const struct dwfl_rule *rule,
				 size_t *bytes) internal_function;

/* Free TABLE and those that it has replaced.  */
extern void __libdwfl_table_free (struct rule_table *table) internal_function;

/* Return the malloc'd copy of FRESH that RULES has, or NULL for lack of
   memory. If one has to be made, add its size to *BYTES.  */
extern const struct dwfl_rule *
__libdwfl_rule_intern (struct chain_table *rules,
		       const struct dwfl_rule *fresh, size_t *bytes)
    internal_function;

#endif /* rule-table.h */
