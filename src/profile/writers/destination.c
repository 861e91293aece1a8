/* The output file, which stays as it was until there is something to write.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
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

/* Copy all that was written to DESTINATION so far to the file TO.  */
static bool
copy_written (const struct destination *destination, int to)
{
  if (destination->size == 0)
    return true;

  /* Standard output may be write-only, and may have more before our part.  */
  char path[32];
  snprintf (path, sizeof path, "/proc/self/fd/%d", destination->fd);
  int from = destination->regular ? open (path, O_RDONLY | O_CLOEXEC) : -1;
  if (from < 0)
    return false;
  off_t end = lseek (destination->fd, 0, SEEK_CUR);
  off_t at = end - destination->size;
  while (at < end && sendfile (to, from, &at, MIN (end - at, INT_MAX)) > 0)
    continue;
  close (from);
  return at == end;
}

static void
remove_temporary (struct destination *destination)
{
  if (destination->temporary != NULL && destination->fd >= 0)
    unlink (destination->temporary);
  free (destination->temporary);
  destination->temporary = NULL;
}

/* Go on in a new file in DIRECTORY, if that takes what was written so far.  */
static bool
move_to (struct destination *destination, const char *directory)
{
  /* Viewers go by the ending.  */
  const char *ending = strchrnul (xbasename (destination->name), '.');
  int length = strlen (ending) < 32 ? strlen (ending) : 0;
  char *path
      = xasprintf ("%s/eu-stacktrace-XXXXXX%.*s", directory, length, ending);
  int fd = mkostemps (path, length, O_CLOEXEC);
  if (fd < 0 || !copy_written (destination, fd))
    {
      if (fd >= 0)
	{
	  unlink (path);
	  close (fd);
	}
      free (path);
      return false;
    }

  remove_temporary (destination);
  if (destination->fd >= 0)
    close (destination->fd);
  destination->fd = fd;
  destination->temporary = path;
  destination->regular = destination->moved = true;
  return true;
}

/* The output has failed with errno.  A run cannot be repeated, so move to the
   next directory that may have room.  Return false if there is none.  */
static bool
rescue (struct destination *destination)
{
  if (destination->error == 0)
    destination->error = errno;
  /* A reader that has left, or was given up, wants no more.  */
  if (destination->error == EPIPE || destination->error == EINTR)
    return false;

  const char *const directories[]
      = { getenv ("TMPDIR"), "/tmp", "/var/tmp", getenv ("HOME"), "." };
  while (destination->rescues < sizeof directories / sizeof *directories)
    {
      const char *directory = directories[destination->rescues++];
      if (directory != NULL && *directory != '\0'
	  && move_to (destination, directory))
	return true;
    }
  return false;
}

static bool
write_all (struct destination *destination, const char *data, size_t size)
{
  while (size != 0)
    {
      size_t piece = size;
      if (signals_stop_requested () && !destination->regular)
	{
	  if (!signals_wait (destination->fd, POLLOUT, LAST_WAIT))
	    {
	      destination->error = EINTR;
	      return false;
	    }
	  piece = MIN (size, PIPE_BUF);
	}

      ssize_t count = write (destination->fd, data, piece);
      if (count >= 0)
	{
	  data += count;
	  size -= count;
	  destination->size += count;
	}
      else if (errno == EAGAIN)
	signals_wait (destination->fd, POLLOUT, LAST_WAIT);
      else if (errno != EINTR && !rescue (destination))
	return false;
    }
  return true;
}

static ssize_t
on_write (void *cookie, const char *data, size_t size)
{
  struct destination *destination = cookie;
  if (!destination->discarding && !destination->lost)
    destination->lost = !((destination->written || start_writing (destination)
			   || rescue (destination))
			  && write_all (destination, data, size));
  return destination->lost ? 0 : (ssize_t) size;
}

/* Return false, with errno set, if FD would take not even one byte.  */
static bool
takes_data (int fd, bool regular)
{
  if (write (fd, "", 0) < 0)
    return false;
  /* Not every file system can be asked.  */
  return (!regular || fallocate (fd, FALLOC_FL_KEEP_SIZE, 0, 1) == 0
	  || (errno != ENOSPC && errno != EDQUOT));
}

/* Find out now what would otherwise show only after the run.  */
static bool
is_writable (struct destination *destination)
{
  if (destination->target == NULL)
    return takes_data (destination->fd, destination->regular);

  bool ok
      = (open_temporary (destination) && write (destination->fd, "", 1) == 1);
  int cause = errno;
  remove_temporary (destination);
  if (destination->fd >= 0)
    close (destination->fd);
  destination->fd = -1;
  errno = cause;
  return ok;
}

static bool
has_name (int fd)
{
  struct stat status;
  return fstat (fd, &status) == 0 && status.st_nlink != 0;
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

  destination->regular = !exists || S_ISREG (old.st_mode);
  if ((standard ? exists
		: open_path (destination, path, atomic, exists ? &old : NULL))
      && is_writable (destination))
    destination->stream = fopencookie (
	destination, "w", (cookie_io_functions_t){ .write = on_write });
  if (destination->stream == NULL)
    {
      error (0, errno, _("cannot write to %s"), destination->name);
      if (destination->created && destination->fd >= 0)
	unlink (path);
      free (destination->target);
      return false;
    }

  destination->terminal = destination->fd >= 0 && isatty (destination->fd);
  destination->named
      = (destination->regular && !standard
	 && (destination->target != NULL || has_name (destination->fd)));
  destination->buffer = xmalloc (BUFFER_SIZE);
  setvbuf (destination->stream, destination->buffer, _IOFBF, BUFFER_SIZE);
  __fsetlocking (destination->stream, FSETLOCKING_BYCALLER);
  return true;
}

void
destination_rename (struct destination *destination, char *path)
{
  free (destination->target);
  destination->name = destination->target = path;
}

void
destination_discard (struct destination *destination)
{
  destination->discarding = true;
}

/* Close the file and put it in its place, or else say where it is.  */
static bool
conclude (struct destination *destination)
{
  if (destination->fd >= 0 && close (destination->fd) != 0
      && !destination->lost)
    {
      destination->error = errno;
      destination->lost = true;
    }

  if (destination->lost || destination->discarding)
    remove_temporary (destination);
  else if (destination->temporary != NULL && !destination->moved
	   && rename (destination->temporary, destination->target) != 0)
    destination->error = errno;

  if (destination->error == 0)
    return true;
  error (0, destination->error, _("cannot write to %s"), destination->name);
  if (destination->temporary != NULL)
    error (0, 0, _("the output is in %s"), destination->temporary);
  return false;
}

bool
destination_close (struct destination *destination)
{
  fflush (destination->stream);
  /* An empty result, too, replaces an old one.  */
  if (!destination->written)
    on_write (destination, "", 0);
  fclose (destination->stream);

  /* The profiled command may have deleted the file, as "make clean" would.  */
  if (destination->named && !destination->lost && !destination->discarding
      && !has_name (destination->fd))
    {
      errno = ENOENT;
      destination->lost = !rescue (destination);
    }

  bool ok = conclude (destination);
  if (destination->created && !destination->written)
    unlink (destination->name);

  free (destination->temporary);
  free (destination->target);
  free (destination->buffer);
  return ok;
}
