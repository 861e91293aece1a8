/* The paths under which /proc shows the files of a process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _PROC_PATHS_H
#define _PROC_PATHS_H 1

#include <dirent.h>
#include <unistd.h>
#include "files/open-regular.h"

/* Print "/proc/PID/root" into a buffer of this size.  */
#define PROC_ROOT_SIZE 32

static inline const char *
proc_root (char buffer[PROC_ROOT_SIZE], pid_t pid)
{
  snprintf (buffer, PROC_ROOT_SIZE, "/proc/%d/root", (int) pid);
  return buffer;
}

/* /proc/PID/maps gives paths from the top of the mount namespace.  Return what
   NAME is from ROOT, the /proc/PID/root of a process, even after a chroot.  */
static inline const char *
path_from_root (const char *root, const char *name)
{
  char top[SHARED_PATH_MAX];
  ssize_t length = readlink (root, top, sizeof top);
  return (length > 1 && strncmp (name, top, length) == 0 && name[length] == '/'
	      ? name + length
	      : name);
}

/* The kernel writes a newline in a path as \012.  It leaves a backslash alone,
   so this can be wrong.  */
static inline void
unescape_proc_name (char *name)
{
  for (char *p = name; (p = strstr (p, "\\012")) != NULL; p++)
    {
      *p = '\n';
      memmove (p + 1, p + 4, strlen (p + 4) + 1);
    }
}

/* Room for "/proc/PID/fd/NAME" and the like.  */
#define PROC_LINK_SIZE (PROC_ROOT_SIZE + sizeof ((struct dirent *) 0)->d_name)

static inline bool
links_to (const char *link, const char *path)
{
  char target[SHARED_PATH_MAX];
  ssize_t length = readlink (link, target, sizeof target);
  return (length == (ssize_t) strlen (path)
	  && memcmp (target, path, length) == 0);
}

/* What /proc adds to the name of a file that was unlinked.  */
#define DELETED_SUFFIX " (deleted)"

static inline bool
is_deleted_name (const char *name)
{
  return strcmp (strrchr (name, ' ') ?: "", DELETED_SUFFIX) == 0;
}

/* Whether PID is known to be in another mount namespace, where its paths do
   not mean what they mean to us.  */
static inline bool
foreign_mounts (pid_t pid)
{
  char path[PROC_ROOT_SIZE];
  struct stat ours, theirs;
  snprintf (path, sizeof path, "/proc/%d/ns/mnt", (int) pid);
  return (stat (path, &theirs) == 0 && stat ("/proc/self/ns/mnt", &ours) == 0
	  && !same_inode (&ours, &theirs));
}

#endif /* proc-paths.h */
