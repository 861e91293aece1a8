/* A buffer through which the kernel delivers the records of one CPU.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "libeu.h"
#include "ring.h"

/* A mapping with the longest path, after a record of losses.  */
#define LARGEST_CHANGE (PATH_MAX + 256)

struct perf_event_attr
base_attributes (void)
{
  return (struct perf_event_attr){
    .size = sizeof (struct perf_event_attr),
    .type = PERF_TYPE_SOFTWARE,
    .config = PERF_COUNT_SW_DUMMY,
    .exclude_kernel = 1,
    .exclude_hv = 1,
    .use_clockid = 1,
    .clockid = CLOCK_MONOTONIC,
  };
}

int
open_event (struct perf_event_attr *attr, int pid, int cpu,
	    unsigned long flags)
{
  return syscall (SYS_perf_event_open, attr, pid, cpu, -1,
		  flags | PERF_FLAG_FD_CLOEXEC);
}

bool
ring_open (struct ring *ring, int cpu, size_t size, size_t watermark)
{
  struct perf_event_attr attr = base_attributes ();
  attr.disabled = 1;
  attr.watermark = 1;
  attr.wakeup_watermark = watermark;
  int fd = open_event (&attr, 0, cpu, 0);
  return fd >= 0 && ring_map (ring, fd, cpu, size);
}

bool
ring_map (struct ring *ring, int fd, int cpu, size_t size)
{
  size_t page = sysconf (_SC_PAGESIZE);
  void *map
      = mmap (NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (map == MAP_FAILED)
    {
      int cause = errno;
      close (fd);
      errno = cause;
      return false;
    }
  *ring = (struct ring){ .fd = fd,
			 .cpu = cpu,
			 .control = map,
			 .data = (char *) map + page,
			 .size = size };
  return true;
}

void
ring_close (struct ring *ring)
{
  munmap (ring->control, sysconf (_SC_PAGESIZE) + ring->size);
  close (ring->fd);
  free (ring->joined);
}

/* Return the head, and note whether the ring was full there, given TAIL.  */
static uint64_t
load_head (struct ring *ring, uint64_t tail)
{
  /* Acquire: the records were written before the head moved.  */
  uint64_t head
      = __atomic_load_n (&ring->control->data_head, __ATOMIC_ACQUIRE);
  if (head - tail > ring->size - LARGEST_CHANGE)
    ring->full_at = head;
  ring->was_crowded |= head - tail > ring->size / 2;
  return head;
}

void
ring_look (struct ring *ring)
{
  ring->head = load_head (ring, ring->control->data_tail);
}

const struct perf_event_header *
ring_peek (struct ring *ring)
{
  if (ring->position == ring->head)
    return NULL;

  /* Records are aligned, so a header never wraps.  */
  size_t offset = ring->position & (ring->size - 1);
  const struct perf_event_header *record
      = (const void *) (ring->data + offset);
  size_t before_end = ring->size - offset;
  if (record->size <= before_end)
    return record;

  /* Only one record can wrap between two releases.  */
  if (ring->joined == NULL)
    ring->joined = xmalloc (UINT16_MAX);
  memcpy (mempcpy (ring->joined, record, before_end), ring->data,
	  record->size - before_end);
  return ring->joined;
}

void
ring_release (struct ring *ring)
{
  uint64_t tail = ring->control->data_tail;
  /* Release: we have read the records before the kernel reuses them.  */
  __atomic_store_n (&ring->control->data_tail, ring->position,
		    __ATOMIC_RELEASE);
  /* It may have filled up since the last look.  */
  load_head (ring, tail);
}

void
ring_discard (struct ring *ring)
{
  ring_look (ring);
  ring->position = ring->head;
  ring_release (ring);
}
