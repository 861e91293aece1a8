/* Open a file whose path someone else controls.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <fcntl.h>
#include <limits.h>
#include <system.h>
#include "files/open-regular.h"

#ifndef O_PATH
# define O_PATH (O_RDONLY | O_NONBLOCK)
#endif

#define MAX_LINKS 40
#define MAX_PATH 4096

static int
fail (int fd, int error)
{
  if (fd >= 0)
    close (fd);
  errno = error;
  return -1;
}

static void
close_keeping_errno (int fd)
{
  fail (fd, errno);
}

/* Open NAME in DIR.  Merely opening a device can have effects, so the file is
   first taken hold of without that, and checked.  */
static int
open_checked (int dir, const char *name, int flags, struct stat *st)
{
  int handle = openat (dir, name, O_PATH | O_CLOEXEC | flags);
  if (handle < 0)
    return -1;
  /* The likes of /proc/kmsg are regular too, but have no size.  */
  if (fstat (handle, st) != 0 || !S_ISREG (st->st_mode) || st->st_size == 0)
    return fail (handle, EINVAL);

  char self[sizeof "/proc/self/fd/" + 3 * sizeof handle];
  sprintf (self, "/proc/self/fd/%d", handle);
  int how = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  int fd = open (self, how);
  if (fd < 0 && errno == ENOENT)
    fd = openat (dir, name, how | flags);
  if (fd < 0)
    return fail (handle, errno);
  close (handle);

  struct stat opened;
  if (fstat (fd, &opened) != 0 || !same_inode (&opened, st))
    return fail (fd, EINVAL);
  return fd;
}

/* Open the directory WHERE, a chain of plain names, below ROOT.  */
static int
descend (int root, char *where)
{
  int dir = fcntl (root, F_DUPFD_CLOEXEC, 0);
  for (char *name = where; dir >= 0 && *name == '/';)
    {
      char *end = strchrnul (++name, '/');
      char separator = *end;
      *end = '\0';
      int next
	  = openat (dir, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
      *end = separator;
      close_keeping_errno (dir);
      dir = next;
      name = end;
    }
  return dir;
}

/* Resolve PATH one name at a time.  The kernel is never left to follow a link
   or "..", so even a directory that is moved meanwhile cannot lead out.  */
static int
open_inside (int root, const char *path, struct stat *st)
{
  char where[MAX_PATH] = ""; /* The way from ROOT to DIR.  */
  char todo[MAX_PATH];
  char link[MAX_PATH];
  if (strlen (path) >= sizeof todo)
    return fail (-1, ENAMETOOLONG);
  char *rest = strcpy (todo, path);

  int dir = descend (root, where);
  for (int links = 0; dir >= 0;)
    {
      const char *name = strsep (&rest, "/");
      if (name == NULL)
	return fail (dir, EISDIR);
      if (*name == '\0' || strcmp (name, ".") == 0)
	continue;

      bool restart = strcmp (name, "..") == 0;
      ssize_t length = restart ? -1 : readlinkat (dir, name, link, MAX_PATH);
      if (restart)
	*(strrchr (where, '/') ?: where) = '\0';
      else if (length > 0)
	{
	  size_t more = rest != NULL ? strlen (rest) + 1 : 0;
	  if (++links > MAX_LINKS || length + more >= MAX_PATH)
	    return fail (dir, ELOOP);
	  link[length] = '\0';
	  if (rest != NULL)
	    strcpy (stpcpy (link + length, "/"), rest);
	  rest = strcpy (todo, link);
	  restart = *rest == '/';
	  if (restart)
	    *where = '\0';
	}
      else if (rest == NULL)
	{
	  int fd = open_checked (dir, name, O_NOFOLLOW, st);
	  close_keeping_errno (dir);
	  return fd;
	}
      else
	{
	  char *end = strchr (where, '\0');
	  if (end - where + strlen (name) + 1 >= MAX_PATH)
	    return fail (dir, ENAMETOOLONG);
	  strcpy (stpcpy (end, "/"), name);
	  int next = descend (dir, end);
	  close_keeping_errno (dir);
	  dir = next;
	}

      if (restart)
	{
	  close (dir);
	  dir = descend (root, where);
	}
    }
  return -1;
}

int internal_function
__libdwfl_open_regular (const char *root, const char *path, struct stat *st)
{
  if (root == NULL)
    return open_checked (AT_FDCWD, path, 0, st);

  int dir = open (root, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (dir < 0)
    return -1;
  int fd = open_inside (dir, path, st);
  close_keeping_errno (dir);
  return fd;
}
