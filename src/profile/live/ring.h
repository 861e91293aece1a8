/* A buffer through which the kernel delivers the records of one CPU.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_RING_H
#define PROFILE_LIVE_RING_H 1

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring
{
  /* An idle event of our own thread, to which others send their records.
     Unlike theirs, its life does not depend on any target's.  */
  int fd;
  int cpu;
  struct perf_event_mmap_page *control;
  const char *data;
  size_t size;	     /* A power of two.  */
  uint64_t position; /* Of the next record to read.  */
  /* Records may be missing here.  The kernel says so only along with the next
     one, if there ever is one.  */
  uint64_t full_at;
  bool was_crowded; /* If not, it has had room for every record.  */
  const void
      *before_gap;  /* For its reader to keep the record that ends there.  */
  uint64_t head;    /* The end of the records, at the last look.  */
  size_t unhandled; /* For its reader to count records with.  */
  void *joined;	    /* For the record that wraps around the end.  */
};

/* Make a ring of SIZE bytes for CPU that wakes its reader at the latest when
   it holds WATERMARK bytes.  Returns false with errno set on failure.  */
bool ring_open (struct ring *ring, int cpu, size_t size, size_t watermark);

/* Likewise, but map the ring of FD, an event on CPU, and take FD over.  */
bool ring_map (struct ring *ring, int fd, int cpu, size_t size);

void ring_close (struct ring *ring);

/* Take note of the records that have arrived.  */
void ring_look (struct ring *ring);

/* Return the record at RING->position, in one piece, or NULL.  */
const struct perf_event_header *ring_peek (struct ring *ring);

/* Give the records before RING->position back to the kernel.  */
void ring_release (struct ring *ring);

/* Give all its records back unread.  */
void ring_discard (struct ring *ring);

/* Return the attributes that all our events and rings have in common.  */
struct perf_event_attr base_attributes (void);

int open_event (struct perf_event_attr *attr, int pid, int cpu,
		unsigned long flags);

#endif /* ring.h */
