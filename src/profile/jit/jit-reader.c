/* Following one process's JIT map as it is written.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <string.h>
#include <unistd.h>
#include <system.h>
#include "../common/clock.h"
#include "jit-reader.h"

#define MAX_FILE_SIZE (1 << 30)

/* A file of a multiple of this size may end where a buffer of stdio's did.  */
#define BUFFER_UNIT 4096

/* Fill TAIL, as far as possible, with the bytes of FD before POSITION.  */
static void
read_tail (int fd, off_t position, char tail[JIT_TAIL_SIZE])
{
  size_t size = position < JIT_TAIL_SIZE ? position : JIT_TAIL_SIZE;
  memset (tail, 0, JIT_TAIL_SIZE);
  pread_retry (fd, tail, size, position - (off_t) size);
}

/* Return whether FD, of SIZE bytes, goes on from what READER has seen.  Most
   runtimes append, but some write the whole file anew.  */
static bool
continues (const struct jit_reader *reader, int fd, off_t size)
{
  char tail[JIT_TAIL_SIZE];
  read_tail (fd, reader->position, tail);
  return (reader->map != NULL && size > reader->position
	  && memcmp (tail, reader->tail, sizeof tail) == 0);
}

bool
jit_reader_update (struct jit_reader *reader, Dwfl *dwfl, int fd,
		   const struct stat *st, pid_t pid, int64_t born)
{
  int64_t mtime = timespec_ns (st->st_mtim);
  if (reader->too_large
      || (reader->map != NULL && st->st_size == reader->position
	  && mtime == reader->mtime))
    return false;
  reader->mtime = mtime;

  if (!continues (reader, fd, st->st_size))
    {
      jit_map_free (reader->map);
      reader->map = jit_map_new (JIT_MAP_BYTES);
      dwfl_forget_code (dwfl, 0, UINT64_MAX);
      reader->position = 0;
    }
  reader->stale = born != 0 && mtime < born;
  if (reader->stale)
    reader->position = st->st_size;

  reader->too_large = st->st_size > MAX_FILE_SIZE;
  while (!reader->too_large && reader->position < st->st_size)
    {
      char buffer[16384];
      ssize_t size = pread (fd, buffer, sizeof buffer, reader->position);
      if (size <= 0)
	break;
      reader->position += size;
      reader->too_large = !jit_map_feed (reader->map, dwfl, buffer, size);
    }
  read_tail (fd, reader->position, reader->tail);
  if (!reader->too_large)
    return true;
  error (0, 0, _("the JIT map of process %d is too large to use"), (int) pid);
  jit_map_free (reader->map);
  reader->map = NULL;
  dwfl_forget_code (dwfl, 0, UINT64_MAX);
  return true;
}

const char *
jit_reader_last (struct jit_reader *reader, uint64_t address, uint64_t *offset)
{
  return (reader->map != NULL && reader->position % BUFFER_UNIT != 0
	      ? jit_map_find_last (reader->map, address, offset)
	      : NULL);
}

void
jit_reader_free (struct jit_reader *reader)
{
  jit_map_free (reader->map);
}
