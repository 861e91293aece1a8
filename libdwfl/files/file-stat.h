/* Tell by its status whether a file is the same, and unchanged.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_STAT_H
#define _FILE_STAT_H 1

#include <sys/stat.h>
#include <time.h>
#include "libdwflP.h"

static inline bool
same_inode (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether ST can be of the file with the recorded INODE, which may be 0.  An
   overlay may put its layer in the high bits of an inode number.  */
static inline bool
inode_agrees (uint64_t inode, const struct stat *st)
{
  return inode == 0 || ((inode ^ st->st_ino) << 16) == 0;
}

static inline int64_t
nanoseconds (const struct timespec *time)
{
  return (uint64_t) time->tv_sec * 1000000000 + time->tv_nsec;
}

static inline bool
same_version (const struct stat *a, const struct stat *b)
{
  return (same_inode (a, b) && a->st_size == b->st_size
	  && nanoseconds (&a->st_mtim) == nanoseconds (&b->st_mtim));
}

/* A modification time can be set back, but that gives a new change time.
   Whether NOW has none, or has one that a new link, mode or owner explains. */
static inline bool
change_explained (const struct stat *then, const struct stat *now)
{
  return (nanoseconds (&then->st_ctim) == nanoseconds (&now->st_ctim)
	  || then->st_nlink != now->st_nlink || then->st_mode != now->st_mode
	  || then->st_uid != now->st_uid || then->st_gid != now->st_gid);
}

/* How many bytes the file with status ST may make us read or decompress.  A
   sparse file can claim any size at no cost to its owner, so this goes by what
   it takes on disk, and allows for file systems that compress.  */
static inline uint64_t
file_allowance (const struct stat *st)
{
  return (64 << 20) + 16 * 512 * (uint64_t) st->st_blocks;
}

static inline int64_t
time_now (void)
{
  struct timespec now;
  clock_gettime (CLOCK_REALTIME, &now);
  return nanoseconds (&now);
}

/* Return how far apart two writes can be, in nanoseconds, and yet give the
   file with status ST the same times.  Those come from a clock that ticks at
   100 Hz or more, and some file systems round them to one or two seconds.  */
static inline int64_t
time_tick (const struct stat *st)
{
  return st->st_ctim.tv_nsec == 0 ? 2020000000 : 20000000;
}

/* Whether the file with status ST was changed so lately that its times would
   stay the same if it were written again now.  */
static inline bool
changed_lately (const struct stat *st)
{
  int64_t now = time_now (), ctime = nanoseconds (&st->st_ctim);
  return ctime > now - time_tick (st) && ctime < now + time_tick (st);
}

#endif /* file-stat.h */
