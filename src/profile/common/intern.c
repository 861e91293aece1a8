/* Tables that give each distinct string of bytes a number.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include "intern.h"
#include "memory.h"

#define BLOCK_SIZE 65536

/* Sorting and writing a profile takes memory in proportion to its largest
   table: at most this much for each key.  */
#define WRITING_BYTES 192

struct intern_slot
{
  uint32_t hash;
  uint32_t number; /* The key's number plus 1, or 0 in a free slot.  */
  const struct intern_entry *entry; /* This saves a probe one cache miss.  */
};

struct intern_block
{
  struct intern_block *next;
  uint64_t data[];
};

static uint64_t
mix (uint64_t hash, uint64_t word)
{
  hash = (hash ^ word) * UINT64_C (0x9e3779b97f4a7c15);
  return hash ^ (hash >> 32);
}

static uint32_t
hash_bytes (const unsigned char *bytes, size_t size)
{
  /* Two lanes halve the wait for each multiplication.  */
  uint64_t hash = size, other = 0;
  uint64_t word, pair[2];
  for (; size >= sizeof pair; bytes += sizeof pair, size -= sizeof pair)
    {
      memcpy (pair, bytes, sizeof pair);
      hash = mix (hash, pair[0]);
      other = mix (other, pair[1]);
    }
  hash = mix (mix (hash, 0), other);
  if (size >= sizeof word)
    {
      memcpy (&word, bytes, sizeof word);
      hash = mix (hash, word);
      bytes += sizeof word;
      size -= sizeof word;
    }
  for (word = 0; size > 0; size--)
    word = word << 8 | bytes[size - 1];
  return mix (hash, word);
}

/* Double the room.  At most half of the slots are ever in use.  */
static void
grow (struct intern *table)
{
  size_t count = table->slot_count == 0 ? 64 : 2 * table->slot_count;
  memory_reserve (count / 2 * WRITING_BYTES);
  struct intern_slot *slots = xcalloc (count, sizeof *slots);
  for (size_t i = 0; i < table->slot_count; i++)
    if (table->slots[i].number != 0)
      {
	size_t at = table->slots[i].hash & (count - 1);
	while (slots[at].number != 0)
	  at = (at + 1) & (count - 1);
	slots[at] = table->slots[i];
      }
  free (table->slots);
  table->slots = slots;
  table->slot_count = count;
  table->entries
      = xrealloc (table->entries, count / 2 * sizeof (struct intern_entry *));
}

static struct intern_entry *
new_entry (struct intern *table, const void *key, size_t size)
{
  size_t value_size = intern_align (table->value_size);
  size_t total
      = value_size + sizeof (struct intern_entry) + intern_align (size + 1);
  if (total > table->unused)
    {
      table->unused = total > BLOCK_SIZE ? total : BLOCK_SIZE;
      struct intern_block *block = xmalloc (sizeof *block + table->unused);
      block->next = table->blocks;
      table->blocks = block;
    }
  table->unused -= total;

  char *value = (char *) table->blocks->data + table->unused;
  struct intern_entry *entry = (void *) (value + value_size);
  memset (value, 0, value_size);
  entry->size = size;
  memcpy (entry->key, key, size);
  entry->key[size] = '\0';
  return entry;
}

/* Return the slot that has KEY, or the free one where it belongs.  */
static inline struct intern_slot *
probe (const struct intern *table, const void *key, size_t size, uint32_t hash)
{
  size_t mask = table->slot_count - 1;
  struct intern_slot *slot;
  for (size_t at = hash; (slot = &table->slots[at & mask])->number != 0; at++)
    if (slot->hash == hash && slot->entry->size == size
	&& memcmp (slot->entry->key, key, size) == 0)
      break;
  return slot;
}

void *
intern_find (const struct intern *table, const void *key, size_t size)
{
  if (table->count == 0)
    return NULL;
  uint32_t number = probe (table, key, size, hash_bytes (key, size))->number;
  return number == 0 ? NULL : intern_value (table, number - 1);
}

static uint32_t
find_or_add (struct intern *table, const void *key, size_t size, uint32_t hash,
	     bool *added)
{
  if (table->count == table->slot_count / 2)
    grow (table);

  struct intern_slot *slot = probe (table, key, size, hash);
  *added = slot->number == 0;
  if (*added)
    {
      struct intern_entry *entry = new_entry (table, key, size);
      table->entries[table->count++] = entry;
      *slot = (struct intern_slot){ hash, table->count, entry };
    }
  return slot->number - 1;
}

uint32_t
intern (struct intern *table, const void *key, size_t size, bool *added)
{
  bool unwanted;
  return find_or_add (table, key, size, hash_bytes (key, size),
		      added ?: &unwanted);
}

/* Fetch the start of the key that REQUEST is likely to find.  */
static void
prefetch_key (const struct intern *table, const struct intern_request *request)
{
  size_t mask = table->slot_count - 1;
  const struct intern_slot *slot = &table->slots[request->hash & mask];
  if (slot->hash != request->hash)
    slot = &table->slots[(request->hash + 1) & mask];
  if (slot->hash == request->hash)
    for (size_t at = 0; at < request->size + 64 && at < 512; at += 64)
      __builtin_prefetch ((const void *) ((uintptr_t) slot->entry + at));
}

void
intern_all (struct intern *table, struct intern_request *requests,
	    size_t count)
{
  struct intern_request *end = requests + count;
  if (table->slot_count == 0)
    grow (table);
  for (struct intern_request *r = requests; r < end; r++)
    if (r->key != NULL)
      {
	r->hash = hash_bytes (r->key, r->size);
	__builtin_prefetch (&table->slots[r->hash & (table->slot_count - 1)]);
      }
  for (struct intern_request *r = requests; r < end; r++)
    if (r->key != NULL)
      prefetch_key (table, r);
  for (struct intern_request *r = requests; r < end; r++)
    if (r->key != NULL)
      r->id = find_or_add (table, r->key, r->size, r->hash, &r->added);
}

void
intern_clear (struct intern *table)
{
  while (table->blocks != NULL)
    {
      struct intern_block *next = table->blocks->next;
      free (table->blocks);
      table->blocks = next;
    }
  free (table->entries);
  free (table->slots);
  *table = (struct intern){ .value_size = table->value_size };
}

void
ids_grow (struct ids *ids)
{
  ids->room = ids->room == 0 ? 64 : 2 * ids->room;
  ids->at = xrealloc (ids->at, ids->room * sizeof *ids->at);
}
