/* Holding an input's records until they can be handled in time order.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_WINDOW_H
#define PROFILE_WINDOW_H 1

#include "../stream/input.h"
#include "order.h"

#define SPILL_SLOTS 32

/* A part of the temporary file.  It is reused when no record is left.  */
struct spill_slot
{
  size_t used;
  size_t records;
};

struct window
{
  /* Handle RECORD, which was added with SIZE and TAG.  */
  void (*deliver) (void *arg, const unsigned char *record, size_t size,
		   uint32_t tag);
  void *arg;
  /* The input that is blamed if a record cannot be read back.  */
  struct input *input;
  /* Hold on disk what does not fit in memory.  Otherwise the earliest
     records are then delivered.  */
  bool use_disk;

  /* The rest starts as zero.  */
  struct order order;
  unsigned char *read_back;
  bool has_spill_file;
  int spill_fd;
  struct spill_slot slots[SPILL_SLOTS];
  size_t slot;
};

/* Hold the SIZE bytes at RECORD, which are in the current chunk of FROM.
   The top bit of TAG must be clear.  */
void window_add (struct window *window, struct input *from,
		 const unsigned char *record, size_t size, uint64_t time,
		 uint32_t tag);

/* Deliver the records up to time LIMIT.  */
void window_release (struct window *window, uint64_t limit);

/* Free WINDOW, dropping what it still holds.  */
void window_free (struct window *window);

#endif /* window.h */
