/* A queue that gives records back in time order.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* Records come in long runs that are in order already, one from each ring.  So
   each run is a list, and only the runs are kept in a binary heap.  */

#include <config.h>
#include <stdlib.h>
#include "../common/array.h"
#include "order.h"

struct order_node
{
  struct order_entry entry;
  uint32_t next; /* In its run or among the free ones, or 0.  */
};

struct order_run
{
  uint64_t time;   /* Of its first node.  */
  uint64_t serial; /* All of a run were pushed before any of a later one.  */
  uint32_t first;
};

static struct order_node *
node_at (const struct order *order, uint32_t number)
{
  return &order->nodes[number - 1];
}

static bool
precedes (const struct order_run *a, const struct order_run *b)
{
  /* Which comes first cannot be predicted, so this does not branch.  */
  return ((a->time < b->time)
	  | ((a->time == b->time) & (a->serial < b->serial)));
}

static void
add_run (struct order *order, struct order_run run)
{
  size_t hole = order->n_runs++;
  for (; hole > 0 && precedes (&run, &order->heap[(hole - 1) / 2]);
       hole = (hole - 1) / 2)
    order->heap[hole] = order->heap[(hole - 1) / 2];
  order->heap[hole] = run;
}

static void
replace_first_run (struct order *order, struct order_run run)
{
  struct order_run *heap = order->heap;
  size_t hole = 0;
  for (size_t child = 1; child < order->n_runs; child = 2 * hole + 1)
    {
      if (child + 1 < order->n_runs)
	child += precedes (&heap[child + 1], &heap[child]);
      if (precedes (&run, &heap[child]))
	break;
      heap[hole] = heap[child];
      hole = child;
    }
  heap[hole] = run;
}

void
order_push (struct order *order, struct order_entry entry)
{
  if (order->free_node == 0)
    {
      order->heap
	  = array_grow (order->heap, order->n_nodes, sizeof *order->heap);
      APPENDED (order->nodes, order->n_nodes)
	  = (struct order_node){ .next = 0 };
      order->free_node = order->n_nodes;
    }
  uint32_t number = order->free_node;
  order->free_node = node_at (order, number)->next;
  *node_at (order, number) = (struct order_node){ entry, 0 };

  uint32_t last = order->last_pushed;
  if (last != 0 && node_at (order, last)->entry.time <= entry.time)
    node_at (order, last)->next = number;
  else
    add_run (order, (struct order_run){ entry.time, order->serial++, number });

  order->last_pushed = number;
  order->count++;
  order->bytes += entry.size;
  if (entry.time > order->latest)
    order->latest = entry.time;
}

const struct order_entry *
order_peek (const struct order *order)
{
  return order->count != 0 ? &node_at (order, order->heap->first)->entry
			   : NULL;
}

bool
order_pop (struct order *order, uint64_t limit, struct order_entry *entry)
{
  if (order->count == 0 || order->heap->time > limit)
    return false;
  struct order_run run = *order->heap;
  struct order_node *node = node_at (order, run.first);
  uint32_t next = node->next;
  *entry = node->entry;
  node->next = order->free_node;
  order->free_node = run.first;
  if (order->last_pushed == run.first)
    order->last_pushed = 0;
  order->count--;
  order->bytes -= entry->size;

  if (next != 0)
    run = (struct order_run){ node_at (order, next)->entry.time, run.serial,
			      next };
  else
    run = order->heap[--order->n_runs];
  replace_first_run (order, run);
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
  free (order->nodes);
  free (order->heap);
}
