/* A queue that gives records back in time order.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_ORDER_H
#define PROFILE_ORDER_H 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The queue neither reads nor owns a record: all but TIME is the caller's.  */
struct order_entry
{
  uint64_t time;
  union
  {
    const void *record;
    uint64_t offset; /* Of a record that is in a file.  */
  };
  void *owner;
  uint32_t size;
  uint32_t tag;
};

/* An empty queue is all zero.  */
struct order
{
  size_t count;
  size_t bytes;	   /* The sum of the entries' sizes.  */
  uint64_t latest; /* The greatest time ever pushed.  */

  /* The rest is the queue's own.  Nodes are numbered from 1.  */
  struct order_node *nodes;
  struct order_run *heap;
  size_t n_runs;
  uint32_t n_nodes, free_node, last_pushed;
  uint64_t serial;
  uint64_t round_latest;
};

/* Entries of equal time stay in the order in which they were pushed.  */
void order_push (struct order *order, struct order_entry entry);

/* Return the earliest entry, or NULL.  */
const struct order_entry *order_peek (const struct order *order);

/* Move the earliest entry to *ENTRY, unless there is none up to time LIMIT. */
bool order_pop (struct order *order, uint64_t limit,
		struct order_entry *entry);

/* Note that each CPU's ring has been emptied once more, and return the time
   up to which no further record can come.  */
uint64_t order_end_round (struct order *order);

void order_free (struct order *order);

#endif /* order.h */
