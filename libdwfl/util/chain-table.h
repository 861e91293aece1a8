/* A hash table of entries that carry their own links.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CHAIN_TABLE_H
#define _CHAIN_TABLE_H 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first member of an entry.  */
struct chain_link
{
  struct chain_link *next;
  uint32_t hash;
};

/* All zero when empty.  Its user does any locking.  */
struct chain_table
{
  struct chain_link **buckets;
  size_t nbuckets;
  size_t count;
};

/* Return the first entry that may have HASH; the others follow by NEXT.  */
static inline void *
chain_first (const struct chain_table *table, uint32_t hash)
{
  return table->count == 0 ? NULL
			   : table->buckets[hash & (table->nbuckets - 1)];
}

extern uint32_t __libdwfl_hash_bytes (const void *data, size_t size)
    internal_function;

/* Add LINK under HASH.  Return false for lack of memory.  */
extern bool __libdwfl_chain_add (struct chain_table *table,
				 struct chain_link *link, uint32_t hash)
    internal_function;

extern void __libdwfl_chain_remove (struct chain_table *table,
				    struct chain_link *link) internal_function;

/* Empty TABLE, passing each entry to DESTROY unless that is NULL.  */
extern void __libdwfl_chain_clear (struct chain_table *table,
				   void (*destroy) (void *)) internal_function;

#endif /* chain-table.h */
