/* Tables that give each distinct string of bytes a number.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_INTERN_H
#define PROFILE_INTERN_H 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A table starts zeroed, but for VALUE_SIZE.  Its keys are numbered from 0
   in the order of their arrival.  Keys and values never move, and are
   aligned for any integer.  A structure used as a key must have no padding. */
struct intern
{
  size_t value_size; /* Of the data, at first zero, that each key has.  */
  uint32_t count;

  struct intern_entry **entries;
  struct intern_slot *slots;
  size_t slot_count; /* A power of two, or 0.  */
  struct intern_block *blocks;
  size_t unused; /* Bytes of the first block.  */
};

struct intern_entry
{
  uint64_t size;
  char key[]; /* Followed by a null byte.  The value precedes the entry.  */
};

/* Return the number of KEY, adding it if need be.  Unless ADDED is NULL, say
   there whether it is new.  */
uint32_t intern (struct intern *table, const void *key, size_t size,
		 bool *added);

struct intern_request
{
  const void *key; /* Or NULL, for a request that is to be skipped.  */
  size_t size;
  uint32_t hash; /* Scratch.  */
  uint32_t id;	 /* The answer.  */
  bool added;
};

/* Answer COUNT REQUESTS in turn.  In a large table that is much faster, as
   their waits for memory overlap.  */
void intern_all (struct intern *table, struct intern_request *requests,
		 size_t count);

/* Return the value of KEY, or NULL if TABLE does not have it.  */
void *intern_find (const struct intern *table, const void *key, size_t size);

/* Free all keys.  TABLE can be used again.  */
void intern_clear (struct intern *table);

static inline const void *
intern_key (const struct intern *table, uint32_t id)
{
  return table->entries[id]->key;
}

static inline size_t
intern_size (const struct intern *table, uint32_t id)
{
  return table->entries[id]->size;
}

static inline size_t
intern_align (size_t size)
{
  return (size + sizeof (uint64_t) - 1) & -sizeof (uint64_t);
}

static inline void *
intern_value (const struct intern *table, uint32_t id)
{
  return (char *) table->entries[id] - intern_align (table->value_size);
}

/* A list of such numbers.  It starts zeroed.  */
struct ids
{
  uint32_t *at;
  size_t count;
  size_t room;
};

void ids_grow (struct ids *ids);

static inline void
ids_push (struct ids *ids, uint32_t id)
{
  if (ids->count == ids->room)
    ids_grow (ids);
  ids->at[ids->count++] = id;
}

#endif /* intern.h */
