/* Looking up the kernel's tracepoints.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libeu.h"
#include "system.h"
#include "tracepoint.h"

#define TRACEFS "/sys/kernel/tracing"
#define DIRECTORY (O_PATH | O_DIRECTORY | O_CLOEXEC)

/* Containers and small systems have no tracefs mounted.  Root can have one
   that is attached nowhere, and goes with its descriptor.  */
static int
mount_events (void)
{
  int events = -1;
#ifdef SYS_fsopen
  enum
  {
    CREATE = 6 /* FSCONFIG_CMD_CREATE, which older headers lack.  */
  };
  int context = syscall (SYS_fsopen, "tracefs", 0);
  if (context < 0)
    return -1;
  int root = (syscall (SYS_fsconfig, context, CREATE, NULL, NULL, 0) == 0
		  ? syscall (SYS_fsmount, context, 0, 0)
		  : -1);
  close (context);
  if (root < 0)
    return -1;
  events = openat (root, "events", DIRECTORY);
  close (root);
#endif
  return events;
}

/* Return the directory of all tracepoints, or -1 with errno set.  */
static int
open_events (void)
{
  int events = open (TRACEFS "/events", DIRECTORY);
  return events >= 0 || errno != ENOENT ? events : mount_events ();
}

/* Returns -1 with errno set on failure.  */
static long
read_id (int events, const char *name)
{
  int length = strcspn (name, ":");
  char *path = xasprintf ("./%.*s/%s/id", length, name, name + length + 1);
  int fd = openat (events, path, O_RDONLY | O_CLOEXEC);
  free (path);
  if (fd < 0)
    return -1;
  char text[32] = "";
  ssize_t got = read (fd, text, sizeof text - 1);
  close (fd);
  return got > 0 ? strtol (text, NULL, 10) : -1;
}

long
tracepoint_id (const char *name)
{
  int events = open_events ();
  long id = events >= 0 ? read_id (events, name) : -1;
  int cause = errno;
  if (events >= 0)
    close (events);
  if (id >= 0)
    return id;

  if (cause == EACCES)
    error (0, cause,
	   _("cannot look up the tracepoint '%s' in %s, which takes root"),
	   name, TRACEFS);
  else if (events >= 0)
    error (0, 0,
	   _("the kernel has no tracepoint '%s'; 'perf list tracepoint' and "
	     "%s/available_events list them"),
	   name, TRACEFS);
  else if (cause == ENODEV)
    error (0, 0, _("cannot sample on '%s': this kernel has no tracefs"), name);
  else
    error (0, 0,
	   _("cannot look up the tracepoint '%s', as tracefs is not mounted: "
	     "run as root, or have root run 'mount -t tracefs nodev %s'"),
	   name, TRACEFS);
  return -1;
}
