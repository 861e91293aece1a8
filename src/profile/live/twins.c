/* Dropping the records of a second event on one thread.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include "libeu.h"
#include "twins.h"

/* A thread that is pushed out of its slot just chooses an ID again.  */
enum
{
  SLOTS = 1 << 16
};

struct twins
{
  struct choice
  {
    pid_t tid;
    unsigned int ring;
    uint64_t id;
  } slots[SLOTS];
};

struct twins *
twins_new (void)
{
  return xcalloc (1, sizeof (struct twins));
}

static struct choice *
slot_of (struct twins *twins, pid_t tid, size_t ring)
{
  return &twins->slots[(tid + ring * 40503) % SLOTS];
}

bool
twins_repeat (struct twins *twins, pid_t tid, size_t ring, uint64_t id)
{
  struct choice *choice = slot_of (twins, tid, ring);
  if (choice->tid != tid || choice->ring != ring)
    *choice = (struct choice){ tid, ring, id };
  return choice->id != id;
}

void
twins_forget (struct twins *twins, pid_t tid, size_t n_rings)
{
  for (size_t ring = 0; ring < n_rings; ring++)
    if (slot_of (twins, tid, ring)->tid == tid)
      slot_of (twins, tid, ring)->tid = 0;
}
