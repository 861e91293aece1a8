/* Holding an input's records until they can be handled in time order.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* A record stays where it was read, and keeps its chunk alive.  When too
   many are alive, only its place in a file is kept: in the input if that is
   mapped, else in a temporary file.  */

#include <config.h>
#include <stdlib.h>
#include <libeu.h>
#include <system.h>
#include "window.h"

#define MAX_MEMORY ((size_t) 24 * 1024 * 1024)
#define MAX_RECORDS ((size_t) 256 * 1024)
#define SLOT_SIZE ((size_t) 16 * 1024 * 1024)
#define PREFETCH_SIZE 4096
#define CACHE_LINE 64
#define MAX_BYTES (SPILL_SLOTS * SLOT_SIZE)

/* In the tag of an entry whose record is in a file.  Its owner is then its
   spill slot, or NULL for the input.  */
#define ON_DISK (UINT32_C (1) << 31)

static void
drop (const struct order_entry *entry)
{
  if ((entry->tag & ON_DISK) == 0)
    chunk_release (entry->owner);
  else if (entry->owner != NULL)
    {
      struct spill_slot *slot = entry->owner;
      if (--slot->records == 0)
	slot->used = 0;
    }
}

static const unsigned char *
read_back (struct window *window, const struct order_entry *entry)
{
  if (window->read_back == NULL)
    window->read_back = xmalloc (MAX_RECORD_SIZE);
  int fd = entry->owner != NULL ? window->spill_fd : window->input->fd;
  if (pread_retry (fd, window->read_back, entry->size, (off_t) entry->offset)
      == (ssize_t) entry->size)
    return window->read_back;
  if (input_intact (window->input))
    input_fail (window->input, window->input->offset,
		_("cannot read an earlier record again"));
  return NULL;
}

/* The next record has left the cache since it was read.  Have its fields and
   the top of its stack fetched while this one is handled.  */
static void
prefetch_next (const struct order *order)
{
  const struct order_entry *next = order_peek (order);
  if (next == NULL || (next->tag & ON_DISK) != 0)
    return;
  const unsigned char *record = next->record;
  for (size_t at = 0; at < MIN (next->size, PREFETCH_SIZE); at += CACHE_LINE)
    __builtin_prefetch (record + at, 0, 2);
  for (size_t back = 8; back < MIN (next->size, 3 * CACHE_LINE);
       back += CACHE_LINE)
    __builtin_prefetch (record + next->size - back);
}

static bool
release_one (struct window *window, uint64_t limit)
{
  struct order_entry entry;
  if (!order_pop (&window->order, limit, &entry))
    return false;
  prefetch_next (&window->order);
  const unsigned char *record
      = entry.tag & ON_DISK ? read_back (window, &entry) : entry.record;
  if (record != NULL)
    window->deliver (window->arg, record, entry.size, entry.tag & ~ON_DISK);
  drop (&entry);
  return true;
}

void
window_release (struct window *window, uint64_t limit)
{
  while (release_one (window, limit))
    continue;
}

/* Return a slot with room for SIZE bytes, or NULL.  */
static struct spill_slot *
find_slot (struct window *window, size_t size)
{
  if (window->slots[window->slot].used + size <= SLOT_SIZE)
    return &window->slots[window->slot];
  for (size_t i = 0; i < SPILL_SLOTS; i++)
    if (window->slots[i].used == 0)
      {
	window->slot = i;
	return &window->slots[i];
      }
  return NULL;
}

/* Make ENTRY refer to a copy of its record in the temporary file.  */
static bool
spill (struct window *window, struct order_entry *entry)
{
  if (!window->has_spill_file)
    window->spill_fd = temporary_file ();
  window->has_spill_file = true;

  struct spill_slot *slot = find_slot (window, entry->size);
  if (slot == NULL)
    return false;
  uint64_t offset = window->slot * SLOT_SIZE + slot->used;
  if (pwrite_retry (window->spill_fd, entry->record, entry->size,
		    (off_t) offset)
      != (ssize_t) entry->size)
    {
      window->use_disk = false;
      return false;
    }
  slot->used += entry->size;
  slot->records++;
  entry->owner = slot;
  entry->offset = offset;
  return true;
}

static bool
put_on_disk (struct window *window, const struct chunk *chunk,
	     struct order_entry *entry)
{
  if (!chunk->mapped)
    return spill (window, entry);
  const unsigned char *record = entry->record;
  entry->offset = chunk->offset + (record - chunk->data);
  return true;
}

void
window_add (struct window *window, struct input *from,
	    const unsigned char *record, size_t size, uint64_t time,
	    uint32_t tag)
{
  struct order_entry entry
      = { .time = time, .record = record, .size = size, .tag = tag };
  bool on_disk = (from->pool.bytes_in_use > MAX_MEMORY && window->use_disk
		  && put_on_disk (window, from->chunk, &entry));
  if (on_disk)
    entry.tag |= ON_DISK;
  else
    {
      entry.owner = from->chunk;
      from->chunk->references++;
    }
  order_push (&window->order, entry);

  while (window->order.count >= MAX_RECORDS || window->order.bytes > MAX_BYTES
	 || (!on_disk && from->pool.bytes_in_use > MAX_MEMORY))
    if (!release_one (window, UINT64_MAX))
      break;
}

void
window_free (struct window *window)
{
  for (struct order_entry entry;
       order_pop (&window->order, UINT64_MAX, &entry);)
    drop (&entry);
  order_free (&window->order);
  free (window->read_back);
  if (window->has_spill_file && window->spill_fd >= 0)
    close (window->spill_fd);
}
