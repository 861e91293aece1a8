/* The bytes of a file, a pipe or a decompressor, a record at a time.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "../common/signals.h"
#include "input.h"
#include "progress.h"

/* How long a wait for a pipe lasts between two ticks, in milliseconds.  */
#define TICK_INTERVAL 100
/* The most that the kernel grants by default.  */
#define PIPE_SIZE (1024 * 1024)

void
input_init (struct input *input, int fd, const char *name)
{
  *input = (struct input){ .name = name, .fd = fd };
  struct stat status;
  if (fd < 0 || fstat (fd, &status) != 0)
    return;

  off_t base = S_ISREG (status.st_mode) ? lseek (fd, 0, SEEK_CUR) : -1;
  if (base >= 0 && base < status.st_size)
    {
      input->regular = input->mappable = true;
      input->base = base;
      input->size = status.st_size - base;
      /* Archives round a time down to the second.  */
      if (status.st_mtim.tv_nsec == 0)
	status.st_mtim.tv_nsec = SECOND - 1;
      input->mtime = timespec_ns (status.st_mtim);
    }
  input->pipe = S_ISFIFO (status.st_mode);
#ifdef F_SETPIPE_SZ
  /* A recorder that has to wait for us loses samples.  */
  if (input->pipe)
    fcntl (fd, F_SETPIPE_SZ, PIPE_SIZE);
#endif
}

void
input_init_again (struct input *input, const struct input *original,
		  uint64_t offset)
{
  *input = (struct input){ .name = original->name,
			   .fd = original->fd,
			   .regular = true,
			   .mappable = original->mappable,
			   .base = original->base,
			   .size = original->size,
			   .offset = offset,
			   .quiet = true };
}

void
input_free (struct input *input)
{
  if (input->progress)
    progress_clear ();
  chunk_release (input->chunk);
  chunk_pool_free (&input->pool);
  overflow_free (&input->overflow);
  if (input->spooled)
    close (input->fd);
}

bool
input_fail (struct input *input, uint64_t offset, const char *format, ...)
{
  if (!input->failed && !input->quiet)
    {
      char problem[256];
      va_list arguments;
      va_start (arguments, format);
      vsnprintf (problem, sizeof problem, format, arguments);
      va_end (arguments);
      progress_clear ();
      error (0, 0, _("%s: at offset %" PRIu64 ": %s"), input->name, offset,
	     problem);
    }
  input->failed = true;
  return false;
}

bool
input_intact (struct input *input)
{
  struct stat status;
  if (!input->regular || fstat (input->fd, &status) != 0)
    return true;
  if ((uint64_t) status.st_size < input->base + input->size)
    return input_fail (input, status.st_size,
		       _("the file was cut while it was being read"));
  if (!input->quiet && chunk_faulted ())
    return input_fail (input, input->offset, "%s", strerror (EIO));
  return true;
}

unsigned char *
input_room (struct input *input, size_t *room)
{
  struct chunk *old = input->chunk;
  if (old != NULL && !old->mapped)
    {
      size_t used = input->next + input->available - old->data;
      *room = old->size - used;
      if (*room >= MAX_RECORD_SIZE)
	return old->data + used;
    }

  struct chunk *chunk = chunk_new (&input->pool);
  if (input->available != 0)
    memcpy (chunk->data, input->next, input->available);
  chunk_release (old);
  input->chunk = chunk;
  input->next = chunk->data;
  *room = chunk->size - input->available;
  return chunk->data + input->available;
}

static bool
keep_reading (struct input *input, bool waiting)
{
  if (signals_stop_requested ())
    return input_fail (input, input->offset, _("stopped by a signal"));
  if (input->tick != NULL && !input->tick (input->arg, waiting))
    input->failed = true;
  return !input->failed;
}

bool
input_hold (struct input *input, int timeout)
{
  if (input->pipe && !input->spooled)
    return overflow_fill (&input->overflow, input->fd, timeout);
  poll (NULL, 0, timeout);
  return true;
}

/* Read once.  Returns false at the end of the input or on failure.  */
static bool
read_more (struct input *input)
{
  /* The recorder goes on while we catch up.  */
  bool behind = !overflow_is_empty (&input->overflow);
  if (behind)
    input_hold (input, 0);
  else if (!input->regular && !signals_wait (input->fd, POLLIN, 0))
    do
      if (!keep_reading (input, true))
	return false;
    while (!signals_wait (input->fd, POLLIN, TICK_INTERVAL));

  size_t room;
  unsigned char *buffer = input_room (input, &room);
  uint64_t offset = input->offset + input->available;
  ssize_t count;
  if (input->regular)
    count = pread (input->fd, buffer, room, (off_t) (input->base + offset));
  else if (behind)
    count = overflow_read (&input->overflow, buffer, room);
  else
    count = read (input->fd, buffer, room);
  if (count < 0 && (errno == EINTR || errno == EAGAIN))
    return true;
  if (count < 0)
    return input_fail (input, offset, "%s", strerror (errno));
  input->available += count;
  return count != 0;
}

static bool
map_more (struct input *input)
{
  uint64_t offset = input->base + input->offset;
  struct chunk *chunk
      = chunk_map (&input->pool, input->fd, offset, input->base + input->size);
  if (chunk == NULL)
    return false;
  chunk_release (input->chunk);
  input->chunk = chunk;
  input->next = chunk->data + (offset - chunk->offset);
  input->available = chunk->size - (offset - chunk->offset);
  return true;
}

bool
input_refill (struct input *input, size_t size)
{
  if (input->fd < 0 || !keep_reading (input, false))
    return false;
  if (input->progress && input->regular)
    progress_show (input->offset, input->size);

  if (input->mappable)
    {
      if (input->offset >= input->size || !input_intact (input))
	return false;
      if (map_more (input))
	return input->available >= size;
      input->mappable = false;
    }
  while (input->available < size)
    if (!read_more (input))
      return false;
  return true;
}

bool
input_skip (struct input *input, uint64_t size)
{
  while (size > input->available)
    {
      size -= input->available;
      input_advance (input, input->available);
      if (input_peek (input, 1) == NULL)
	return false;
    }
  input_advance (input, size);
  return true;
}

unsigned char *
input_section (struct input *input, uint64_t offset, size_t size)
{
  if (offset > input->size || size > input->size - offset)
    return NULL;
  unsigned char *data = xmalloc (size + 1);
  if (pread_retry (input->fd, data, size, (off_t) (input->base + offset))
      == (ssize_t) size)
    return data;
  free (data);
  return NULL;
}

static bool
copy_rest (struct input *input, int fd)
{
  for (; input_peek (input, 1) != NULL;
       input_advance (input, input->available))
    if (write_retry (fd, input->next, input->available)
	!= (ssize_t) input->available)
      return false;
  return !input->failed;
}

bool
input_spool (struct input *input)
{
  int fd = temporary_file ();
  if (fd < 0 || !copy_rest (input, fd))
    {
      input_fail (input, input->offset, _("cannot write a temporary file: %s"),
		  strerror (errno));
      if (fd >= 0)
	close (fd);
      return false;
    }

  input->fd = fd;
  input->regular = input->mappable = input->spooled = true;
  input->size = input->offset;
  input->offset = 0;
  input->mtime = clock_ns (CLOCK_REALTIME);
  return true;
}
