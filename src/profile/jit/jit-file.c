/* Finding the files that a process's JIT compiler writes.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <fcntl.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <libeu.h>
#include <system.h>
#include "jit-file.h"

#define PATH_SIZE 64
#define ANYONE ((uid_t) -1)

/* Set *INNER_PID to the number that PID has in its own namespace, and *USER
   to who owns its new files.  Both stay as they are if PID is gone.  */
static void
read_status (pid_t pid, pid_t *inner_pid, uid_t *user)
{
  char path[PATH_SIZE];
  sprintf (path, "/proc/%d/status", (int) pid);
  FILE *status = fopen (path, "re");
  if (status == NULL)
    return;

  char *line = NULL;
  size_t size = 0;
  while (getline (&line, &size, status) > 0)
    {
      const char *last = strrchr (line, '\t');
      if (last != NULL && startswith (line, "NStgid:"))
	*inner_pid = (pid_t) strtol (last, NULL, 10);
      else if (last != NULL && startswith (line, "Uid:"))
	*user = strtoul (last, NULL, 10);
    }
  free (line);
  fclose (status);
}

/* Open the regular file at PATH from DIR, if USER may have written it.  */
static int
open_regular (int dir, const char *path, uid_t user)
{
  /* Merely opening a device can have effects, so look at the file first, and
     then open the very one that was looked at.  */
  int handle = openat (dir, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  if (handle < 0)
    return -1;

  int fd = -1;
  struct stat st;
  if (fstat (handle, &st) == 0 && S_ISREG (st.st_mode)
      && (user == ANYONE || st.st_uid == user || st.st_uid == 0
	  || st.st_uid == geteuid ()))
    {
      char link[PATH_SIZE];
      sprintf (link, "/proc/self/fd/%d", handle);
      fd = open (link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    }
  close (handle);
  return fd;
}

/* Open the map of PID in DIRECTORY, which is opened with FLAGS.  */
static int
open_in (const char *directory, int flags, pid_t pid, uid_t user)
{
  int dir = open (directory, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);
  if (dir < 0)
    return -1;
  char name[PATH_SIZE];
  sprintf (name, "perf-%d.map", (int) pid);
  int fd = open_regular (dir, name, user);
  close (dir);
  return fd;
}

int
jit_file_open (pid_t pid, bool running)
{
  if (!running)
    return open_in ("/tmp", 0, pid, ANYONE);

  pid_t inner_pid = pid;
  uid_t user = ANYONE;
  read_status (pid, &inner_pid, &user);

  /* An absolute link in a container would be resolved from our root.  */
  char directory[PATH_SIZE];
  sprintf (directory, "/proc/%d/root/tmp", (int) pid);
  int fd = open_in (directory, O_NOFOLLOW, inner_pid, user);
  return fd >= 0 ? fd : open_in ("/tmp", 0, pid, user);
}

/* Open PATH under the first LENGTH bytes of DIRECTORY.  */
static int
open_under (const char *directory, size_t length, const char *path)
{
  char *whole = xasprintf ("%.*s/%s", (int) length, directory, path);
  int fd = open_regular (AT_FDCWD, whole, ANYONE);
  free (whole);
  return fd;
}

int
jit_file_find (const struct jit_places *places, pid_t running,
	       const char *path)
{
  int fd = -1;
  char root[PATH_SIZE];
  if (running != 0)
    fd = open_under (root, sprintf (root, "/proc/%d/root", (int) running),
		     path);
  if (fd < 0 && places->sysroot != NULL)
    fd = open_under (places->sysroot, strlen (places->sysroot), path);
  if (fd < 0)
    fd = open_regular (AT_FDCWD, path, ANYONE);
  for (const char *dir = places->search_path ?: ""; fd < 0 && *dir != '\0';
       dir += *dir == ':')
    {
      size_t length = strcspn (dir, ":");
      fd = open_under (dir, length, xbasename (path));
      dir += length;
    }
  return fd;
}

bool
jit_file_is_dump (const char *path)
{
  return fnmatch ("jit-[0-9]*.dump", xbasename (path), 0) == 0;
}

char *
jit_file_mapped_dump (pid_t pid)
{
  char path[PATH_SIZE];
  sprintf (path, "/proc/%d/maps", (int) pid);
  FILE *maps = fopen (path, "re");
  if (maps == NULL)
    return NULL;

  char *line = NULL, *found = NULL;
  size_t size = 0;
  while (found == NULL && getline (&line, &size, maps) > 0)
    {
      line[strcspn (line, "\n")] = '\0';
      const char *name = strchr (line, '/');
      if (name != NULL && jit_file_is_dump (name))
	found = xstrdup (name);
    }
  free (line);
  fclose (maps);
  return found;
}
