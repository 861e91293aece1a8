/* A queue that gives records back in time order: a binary heap.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <stdlib.h>
#include <libeu.h>
#include "order.h"

static bool
precedes (const struct order_entry *a, const struct order_entry *b)
{
  /* Which child comes first cannot be predicted, so this does not branch.  */
  return ((a->time < b->time)
	  | ((a->time == b->time) & (a->serial < b->serial)));
}

void
order_push (struct order *order, struct order_entry entry)
{
  if (order->count == order->allocated)
    {
      order->allocated = order->allocated == 0 ? 256 : 2 * order->allocated;
      order->heap = xrealloc (order->heap, order->allocated * sizeof entry);
    }
  entry.serial = order->serial++;
  order->bytes += entry.size;
  if (entry.time > order->latest)
    order->latest = entry.time;

  size_t hole = order->count++;
  while (hole > 0 && precedes (&entry, &order->heap[(hole - 1) / 2]))
    {
      order->heap[hole] = order->heap[(hole - 1) / 2];
      hole = (hole - 1) / 2;
    }
  order->heap[hole] = entry;
}

bool
order_pop (struct order *order, uint64_t limit, struct order_entry *entry)
{
  struct order_entry *heap = order->heap;
  if (order->count == 0 || heap[0].time > limit)
    return false;
  *entry = heap[0];
  order->bytes -= entry->size;

  size_t count = --order->count;
  size_t hole = 0;
  for (size_t child = 1; child < count; child = 2 * hole + 1)
    {
      child += (child + 1 < count) & precedes (&heap[child + 1], &heap[child]);
      if (precedes (&heap[count], &heap[child]))
	break;
      heap[hole] = heap[child];
      hole = child;
    }
  heap[hole] = heap[count];
  return true;
}

uint64_t
order_end_round (struct order *order)
{
  /* A ring that was emptied early in this round may since have got records
     older than the round's latest, but none older than the last round's.  */
  uint64_t limit = order->round_latest;
  order->round_latest = order->latest;
  return limit;
}

void
order_free (struct order *order)
{
  free (order->heap);
}
