/* Following one process's JIT map as it is written.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JIT_READER_H
#define PROFILE_JIT_READER_H 1

#include <sys/stat.h>
#include "jit-map.h"

#define JIT_TAIL_SIZE 64

/* It starts as zero.  */
struct jit_reader
{
  struct jit_map *map; /* NULL until a file is read.  */
  int64_t mtime;
  off_t position; /* How much of the file has been seen.  */
  char tail[JIT_TAIL_SIZE];
  bool stale; /* All of that was written by an earlier process.  */
  bool too_large;
};

/* Read what is new in FD, the map of process PID, which ST describes.  What
   was written before the date BORN is passed over.  Returns whether anything
   has changed.  */
bool jit_reader_update (struct jit_reader *reader, Dwfl *dwfl, int fd,
			const struct stat *st, pid_t pid, int64_t born);

/* Return the name of ADDRESS and set *OFFSET, if it is in a last line that
   lacks only its newline.  */
const char *jit_reader_last (struct jit_reader *reader, uint64_t address,
			     uint64_t *offset);

void jit_reader_free (struct jit_reader *reader);

#endif /* jit-reader.h */
