/* Finding the map that a process's JIT compiler writes.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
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

/* Open the map of PID in DIRECTORY, which is opened with FLAGS.  */
static int
open_in (const char *directory, int flags, pid_t pid, uid_t user)
{
  int dir = open (directory, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);
  if (dir < 0)
    return -1;

  /* Merely opening a device can have effects, so look at the file first, and
     then open the very one that was looked at.  */
  char path[PATH_SIZE];
  sprintf (path, "perf-%d.map", (int) pid);
  int handle = openat (dir, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  close (dir);
  if (handle < 0)
    return -1;

  int fd = -1;
  struct stat st;
  if (fstat (handle, &st) == 0 && S_ISREG (st.st_mode)
      && (user == ANYONE || st.st_uid == user || st.st_uid == 0
	  || st.st_uid == geteuid ()))
    {
      sprintf (path, "/proc/self/fd/%d", handle);
      fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    }
  close (handle);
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
