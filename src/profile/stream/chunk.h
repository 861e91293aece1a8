/* Pieces of the input that stay in memory while records point into them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_CHUNK_H
#define PROFILE_CHUNK_H 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* perf records and Sysprof frames both have a 16-bit size.  */
#define MAX_RECORD_SIZE 65536

struct chunk
{
  unsigned char *data;
  size_t size;
  uint64_t offset; /* Of DATA in the file, if it is mapped.  */
  bool mapped;
  unsigned int references;
  struct chunk_pool *pool;
  struct chunk *next;
};

/* A new pool is all zero.  */
struct chunk_pool
{
  size_t bytes_in_use;
  struct chunk *spare;
};

/* Return a writable chunk, with one reference, that holds many records.  */
struct chunk *chunk_new (struct chunk_pool *pool);

/* Likewise, but map the part of FD, which has FILE_SIZE bytes, that holds
   any record at OFFSET.  Returns NULL if the file cannot be mapped.  */
struct chunk *chunk_map (struct chunk_pool *pool, int fd, uint64_t offset,
			 uint64_t file_size);

void chunk_release (struct chunk *chunk);

/* Free POOL, all of whose chunks have been released.  */
void chunk_pool_free (struct chunk_pool *pool);

/* What is cut off a mapped file reads as zeros.  Return whether that has
   happened since the last call.  */
bool chunk_faulted (void);

#endif /* chunk.h */
