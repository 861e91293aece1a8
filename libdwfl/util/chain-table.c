/* A hash table of entries that carry their own links.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <stdlib.h>
#include <string.h>
#include "util/chain-table.h"

uint32_t internal_function
__libdwfl_hash_bytes (const void *data, size_t size)
{
  const unsigned char *p = data;
  uint64_t hash = size;
  while (size > 0)
    {
      uint64_t word = 0;
      size_t n = size < sizeof word ? size : sizeof word;
      if (n == sizeof word)
	memcpy (&word, p, sizeof word);
      else
	memcpy (&word, p, n);
      hash = (hash ^ word) * UINT64_C (0x9e3779b97f4a7c15);
      hash ^= hash >> 32;
      p += n;
      size -= n;
    }
  return hash;
}

static void
push (struct chain_link **buckets, size_t nbuckets, struct chain_link *link)
{
  struct chain_link **head = &buckets[link->hash & (nbuckets - 1)];
  link->next = *head;
  *head = link;
}

static bool
grow (struct chain_table *table)
{
  size_t nbuckets = table->nbuckets == 0 ? 8 : table->nbuckets * 2;
  struct chain_link **buckets = calloc (nbuckets, sizeof (void *));
  if (buckets == NULL)
    return false;

  for (size_t i = 0; i < table->nbuckets; i++)
    for (struct chain_link *link = table->buckets[i], *next; link != NULL;
	 link = next)
      {
	next = link->next;
	push (buckets, nbuckets, link);
      }
  free (table->buckets);
  table->buckets = buckets;
  table->nbuckets = nbuckets;
  return true;
}

bool internal_function
__libdwfl_chain_add (struct chain_table *table, struct chain_link *link,
		     uint32_t hash)
{
  if (table->count == table->nbuckets && !grow (table))
    return false;
  link->hash = hash;
  push (table->buckets, table->nbuckets, link);
  table->count++;
  return true;
}

void internal_function
__libdwfl_chain_remove (struct chain_table *table, struct chain_link *link)
{
  struct chain_link **p = &table->buckets[link->hash & (table->nbuckets - 1)];
  while (*p != link)
    p = &(*p)->next;
  *p = link->next;
  table->count--;
}

void internal_function
__libdwfl_chain_clear (struct chain_table *table, void (*destroy) (void *))
{
  for (size_t i = 0; destroy != NULL && i < table->nbuckets; i++)
    for (struct chain_link *link = table->buckets[i], *next; link != NULL;
	 link = next)
      {
	next = link->next;
	destroy (link);
      }
  free (table->buckets);
  *table = (struct chain_table){ 0 };
}
