/* The output file, which stays as it was until there is something to write.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "../common/signals.h"
#include "destination.h"

/* A profile shows addresses and names that not everyone may see.  */
#define NEW_FILE_MODE 0640
#define BUFFER_SIZE ((size_t) 64 * 1024)
/* Once we are told to stop, a reader has this many milliseconds to take more
   before we give up on it.  */
#define LAST_WAIT 2000

/* Return the path of NAME in the directory that holds PATH.  */
static char *
beside (const char *path, const char *name)
{
  return xasprintf ("%.*s%s", (int) (xbasename (path) - path), path, name);
}

/* Create the file that is to replace the target, with that one's mode.  */
static bool
open_temporary (struct destination *destination)
{
  destination->temporary
      = beside (destination->target, ".eu-stacktrace.XXXXXX");
  destination->fd = mkostemp (destination->temporary, O_CLOEXEC);
  if (destination->fd < 0)
    return false;

  struct stat old;
  if (stat (destination->target, &old) != 0)
    {
      mode_t mask = umask (0);
      umask (mask);
      old.st_mode = NEW_FILE_MODE & ~mask;
    }
  else if (fchown (destination->fd, old.st_uid, old.st_gid) != 0)
    old.st_mode &= ~(mode_t) S_IRWXG;
  fchmod (destination->fd, old.st_mode & ACCESSPERMS);
  return true;
}

static bool
start_writing (struct destination *destination)
{
  destination->written = true;
  if (destination->target != NULL)
    return open_temporary (destination);
  return !destination->truncate || ftruncate (destination->fd, 0) == 0;
}

static bool
write_all (struct destination *destination, const char *data, size_t size)
{
  while (size != 0)
    {
      size_t piece = size;
      if (signals_stop_requested () && !destination->regular)
	{
	  errno = EINTR;
	  if (!signals_wait (destination->fd, POLLOUT, LAST_WAIT))
	    return false;
	  piece = MIN (size, PIPE_BUF);
	}

      ssize_t count = write (destination->fd, data, piece);
      if (count >= 0)
	{
	  data += count;
	  size -= count;
	}
      else if (errno == EAGAIN)
	signals_wait (destination->fd, POLLOUT, LAST_WAIT);
      else if (errno != EINTR)
	return false;
    }
  return true;
}

static ssize_t
on_write (void *cookie, const char *data, size_t size)
{
  struct destination *destination = cookie;
  if (!destination->discarding && destination->error == 0
      && !((destination->written || start_writing (destination))
	   && write_all (destination, data, size)))
    destination->error = errno;
  return destination->error == 0 ? (ssize_t) size : 0;
}

/* Return the path that a new file is to be renamed to, or NULL if PATH has
   to be written in place.  OLD is its status, if it exists.  */
static char *
replaceable (const char *path, const struct stat *old)
{
  /* These stand for descriptors.  Elsewhere, a link to nowhere is left for
     open to follow.  */
  struct stat link;
  if (startswith (path, "/dev/std") || startswith (path, "/dev/fd/")
      || startswith (path, "/proc/")
      || (old == NULL ? errno != ENOENT || lstat (path, &link) == 0
		      : !S_ISREG (old->st_mode) || access (path, W_OK) != 0))
    return NULL;
  char *target = old == NULL ? xstrdup (path) : realpath (path, NULL);
  if (target == NULL)
    return NULL;

  /* A file that is a mount point cannot be replaced.  */
  char *parent = beside (target, ".");
  struct stat directory;
  if (access (parent, W_OK) != 0 || stat (parent, &directory) != 0
      || (old != NULL && old->st_dev != directory.st_dev) || path[0] == '\0')
    {
      free (target);
      target = NULL;
    }
  free (parent);
  return target;
}

static bool
open_path (struct destination *destination, const char *path, bool atomic,
	   const struct stat *old)
{
  destination->regular = old == NULL || S_ISREG (old->st_mode);
  destination->target = atomic ? replaceable (path, old) : NULL;
  if (destination->target != NULL)
    return true;

  /* Sysprof may hold this very file open, to read the capture from it.  */
  destination->fd
      = open (path, O_WRONLY | O_CREAT | O_NOCTTY | O_CLOEXEC, NEW_FILE_MODE);
  destination->created = old == NULL;
  destination->truncate = destination->regular;
  return destination->fd >= 0;
}

static bool
is_input (const struct stat *output, int input_fd)
{
  struct stat input;
  return ((S_ISREG (output->st_mode) || S_ISFIFO (output->st_mode))
	  && input_fd >= 0 && fstat (input_fd, &input) == 0
	  && input.st_dev == output->st_dev && input.st_ino == output->st_ino);
}

bool
destination_open (struct destination *destination, const char *path,
		  bool atomic, int input_fd)
{
  bool standard = strcmp (path, "-") == 0;
  *destination
      = (struct destination){ .name = standard ? _("standard output") : path,
			      .fd = standard ? STDOUT_FILENO : -1 };
  struct stat old;
  bool exists
      = (standard ? fstat (STDOUT_FILENO, &old) : stat (path, &old)) == 0;
  if (exists && is_input (&old, input_fd))
    {
      error (0, 0, _("%s: the output would overwrite the input"),
	     destination->name);
      return false;
    }

  if (standard ? exists
	       : open_path (destination, path, atomic, exists ? &old : NULL))
    destination->stream = fopencookie (
	destination, "w", (cookie_io_functions_t){ .write = on_write });
  if (destination->stream == NULL)
    {
      error (0, errno, _("cannot write to %s"), destination->name);
      free (destination->target);
      return false;
    }

  destination->terminal = destination->fd >= 0 && isatty (destination->fd);
  destination->buffer = xmalloc (BUFFER_SIZE);
  setvbuf (destination->stream, destination->buffer, _IOFBF, BUFFER_SIZE);
  __fsetlocking (destination->stream, FSETLOCKING_BYCALLER);
  return true;
}

void
destination_discard (struct destination *destination)
{
  destination->discarding = true;
}

bool
destination_close (struct destination *destination)
{
  fflush (destination->stream);
  /* An empty result, too, replaces an old one.  */
  if (!destination->written)
    on_write (destination, "", 0);
  fclose (destination->stream);

  bool opened = destination->fd >= 0;
  if (opened && close (destination->fd) != 0 && destination->error == 0)
    destination->error = errno;
  if (destination->error != 0)
    error (0, destination->error, _("cannot write to %s"), destination->name);

  bool ok = destination->error == 0;
  if (destination->temporary == NULL || !opened)
    {
      if (destination->created && !destination->written)
	unlink (destination->name);
    }
  else if (!ok || destination->discarding)
    unlink (destination->temporary);
  else if (rename (destination->temporary, destination->target) != 0)
    {
      error (0, errno, _("the output is in %s, as %s cannot be replaced"),
	     destination->temporary, destination->name);
      ok = false;
    }

  free (destination->temporary);
  free (destination->target);
  free (destination->buffer);
  return ok;
}
