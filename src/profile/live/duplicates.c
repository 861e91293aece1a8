/* Dropping the records of a second event on one thread.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include "libeu.h"
#include "duplicates.h"

/* A thread that is pushed out of its slot just chooses an ID again.  */
enum
{
  SLOTS = 1 << 16
};

struct duplicates
{
  struct choice
  {
    pid_t tid;
    unsigned int ring;
    uint64_t id;
  } slots[SLOTS];
};

struct duplicates *
duplicates_new (void)
{
  return xcalloc (1, sizeof (struct duplicates));
}

static struct choice *
slot_of (struct duplicates *duplicates, pid_t tid, size_t ring)
{
  return &duplicates->slots[(tid + ring * 40503) % SLOTS];
}

bool
duplicates_repeat (struct duplicates *duplicates, pid_t tid, size_t ring,
		   uint64_t id)
{
  struct choice *choice = slot_of (duplicates, tid, ring);
  if (choice->tid != tid || choice->ring != ring)
    *choice = (struct choice){ tid, ring, id };
  return choice->id != id;
}

void
duplicates_forget (struct duplicates *duplicates, pid_t tid, size_t n_rings)
{
  for (size_t ring = 0; ring < n_rings; ring++)
    if (slot_of (duplicates, tid, ring)->tid == tid)
      slot_of (duplicates, tid, ring)->tid = 0;
}
