/* Pieces of the input that stay in memory while records point into them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* Most of a recording is stack copies, of which unwinding reads a few words
   a frame.  Mapping a file saves copying all the rest.  */

#include <config.h>
#include <signal.h>
#include <stdlib.h>
#include <libeu.h>
#include <system.h>
#include "chunk.h"

#define BUFFER_SIZE ((size_t) 512 * 1024)
/* The size of a huge page, which the kernel can map in one step.  */
#define MAP_STRIDE ((size_t) 2 * 1024 * 1024)

/* For the signal handler.  It runs only in the midst of reading a chunk,
   never while the list changes.  */
static struct chunk *volatile mapped_chunks;
static volatile sig_atomic_t faulted;
static size_t page_size;

static void
on_bus_error (int number, siginfo_t *info,
	      void *context __attribute__ ((unused)))
{
  for (struct chunk *chunk = mapped_chunks; chunk != NULL; chunk = chunk->next)
    {
      size_t at = (uintptr_t) info->si_addr - (uintptr_t) chunk->data;
      at -= at % page_size;
      if (at < chunk->size
	  && mmap (chunk->data + at, chunk->size - at, PROT_READ,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0)
		 != MAP_FAILED)
	{
	  faulted = 1;
	  return;
	}
    }
  signal (number, SIG_DFL);
  raise (number);
}

static void
catch_bus_errors (void)
{
  if (page_size != 0)
    return;
  page_size = sysconf (_SC_PAGESIZE);
  struct sigaction action
      = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };
  sigaction (SIGBUS, &action, NULL);
}

bool
chunk_faulted (void)
{
  bool result = faulted != 0;
  faulted = 0;
  return result;
}

struct chunk *
chunk_new (struct chunk_pool *pool)
{
  struct chunk *chunk = pool->spare;
  if (chunk != NULL)
    pool->spare = chunk->next;
  else
    chunk = xmalloc (sizeof *chunk + BUFFER_SIZE);
  *chunk = (struct chunk){ .data = (unsigned char *) (chunk + 1),
			   .size = BUFFER_SIZE,
			   .references = 1,
			   .pool = pool };
  pool->bytes_in_use += chunk->size;
  return chunk;
}

struct chunk *
chunk_map (struct chunk_pool *pool, int fd, uint64_t offset,
	   uint64_t file_size)
{
  catch_bus_errors ();
  offset -= offset % MAP_STRIDE;
  size_t size = MIN (MAP_STRIDE + MAX_RECORD_SIZE, file_size - offset);
  void *data = mmap (NULL, size, PROT_READ, MAP_SHARED, fd, (off_t) offset);
  if (data == MAP_FAILED)
    return NULL;

  struct chunk *chunk = xmalloc (sizeof *chunk);
  *chunk = (struct chunk){ .data = data,
			   .size = size,
			   .offset = offset,
			   .mapped = true,
			   .references = 1,
			   .pool = pool,
			   .next = mapped_chunks };
  mapped_chunks = chunk;
  pool->bytes_in_use += size;
  return chunk;
}

void
chunk_release (struct chunk *chunk)
{
  if (chunk == NULL || --chunk->references != 0)
    return;
  chunk->pool->bytes_in_use -= chunk->size;
  if (!chunk->mapped)
    {
      chunk->next = chunk->pool->spare;
      chunk->pool->spare = chunk;
      return;
    }

  struct chunk *volatile *link = &mapped_chunks;
  while (*link != chunk)
    link = &(*link)->next;
  *link = chunk->next;
  munmap (chunk->data, chunk->size);
  free (chunk);
}

void
chunk_pool_free (struct chunk_pool *pool)
{
  while (pool->spare != NULL)
    {
      struct chunk *chunk = pool->spare;
      pool->spare = chunk->next;
      free (chunk);
    }
}
