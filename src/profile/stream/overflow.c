/* What came through a pipe while nobody had time for it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <fcntl.h>
#include <poll.h>
#include <system.h>
#include "../common/signals.h"
#include "overflow.h"
#include "temporary.h"

#define MAX_SIZE (1 << 30)

bool
overflow_fill (struct overflow *overflow, int pipe, int timeout)
{
  if (!signals_wait (pipe, POLLIN, timeout))
    return true;
  if (!overflow->open)
    overflow->open = (overflow->fd = temporary_file ()) >= 0;

  /* Unlike read and write, this takes no more than the file has room for.  */
  size_t room = MAX_SIZE - (overflow->tail - overflow->head);
  ssize_t count = -1;
  errno = ENOSPC;
  if (overflow->open && room != 0)
    count = splice (pipe, NULL, overflow->fd, &overflow->tail, room,
		    SPLICE_F_NONBLOCK);
  bool ok = count >= 0 || errno == EINTR || errno == EAGAIN;
  /* The pipe is still readable, if only for its end.  */
  if (count <= 0)
    poll (NULL, 0, timeout);
  return ok;
}

ssize_t
overflow_read (struct overflow *overflow, void *buffer, size_t size)
{
  ssize_t count = pread64 (overflow->fd, buffer, size, overflow->head);
  if (count <= 0)
    return count;
  overflow->head += count;
  /* Give back the space on disk.  */
  fallocate64 (overflow->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
	       overflow->head);
  return count;
}

void
overflow_free (struct overflow *overflow)
{
  if (overflow->open)
    close (overflow->fd);
}
