/* Holding on to mapped files until there is time to read them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef SYS_openat2
# include <linux/openat2.h>
#endif

#include "libeu.h"
#include "system.h"
#include "pins.h"

enum
{
  MAX_PINS = 256
};

struct pin
{
  unsigned int users; /* None if the slot is free.  */
  int fd;
  char *name;
  uint64_t identity[4];
};

struct pins
{
  pthread_mutex_t lock;
  size_t limit;
  struct pin slots[MAX_PINS];
};

struct pins *
pins_new (void)
{
  struct pins *pins = xcalloc (1, sizeof *pins);
  pthread_mutex_init (&pins->lock, NULL);
  struct rlimit files;
  if (getrlimit (RLIMIT_NOFILE, &files) == 0)
    pins->limit = MIN (files.rlim_cur / 4, MAX_PINS);
  return pins;
}

void
pins_free (struct pins *pins)
{
  pthread_mutex_destroy (&pins->lock);
  free (pins);
}

/* Look NAME up as TID would, but only as far as the kernel remembers it.  */
static int
open_by_name (pid_t tid __attribute__ ((unused)),
	      const char *name __attribute__ ((unused)))
{
  int fd = -1;
#ifdef RESOLVE_CACHED
  char path[32];
  snprintf (path, sizeof path, "/proc/%d/root", tid);
  int root = open (path, O_PATH | O_CLOEXEC);
  if (root >= 0)
    {
      struct open_how how = { .flags = O_PATH | O_CLOEXEC,
			      .resolve = RESOLVE_IN_ROOT | RESOLVE_CACHED };
      fd = syscall (SYS_openat2, root, name, &how, sizeof how);
      close (root);
    }
#endif
  return fd;
}

static int
open_mapped (pid_t tid, const Dwfl_Mapping *mapping)
{
  /* This finds deleted files too, but needs privileges.  */
  char path[80];
  snprintf (path, sizeof path, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid,
	    mapping->start, mapping->end);
  int fd = open (path, O_PATH | O_CLOEXEC);
  return fd >= 0 ? fd : open_by_name (tid, mapping->name);
}

struct pin *
pin_take (struct pins *pins, pid_t tid, const Dwfl_Mapping *mapping)
{
  const uint64_t identity[4] = { mapping->dev_major, mapping->dev_minor,
				 mapping->inode, mapping->inode_generation };
  struct pin *pin = NULL;

  /* Sharing keeps a thousand mappings of libc from using up the slots.  */
  pthread_mutex_lock (&pins->lock);
  for (struct pin *slot = pins->slots; slot < pins->slots + pins->limit;
       slot++)
    if (slot->users == 0)
      pin = pin ?: slot;
    else if (memcmp (slot->identity, identity, sizeof identity) == 0
	     && strcmp (slot->name, mapping->name) == 0)
      {
	pin = slot;
	break;
      }

  if (pin != NULL && pin->users == 0)
    {
      pin->fd = open_mapped (tid, mapping);
      memcpy (pin->identity, identity, sizeof identity);
      if (pin->fd >= 0)
	pin->name = xstrdup (mapping->name);
      else
	pin = NULL;
    }
  if (pin != NULL)
    pin->users++;
  pthread_mutex_unlock (&pins->lock);
  return pin;
}

int
pin_open (const struct pin *pin)
{
  /* Merely opening a device or a FIFO has effects.  */
  struct stat status;
  if (fstat (pin->fd, &status) != 0 || !S_ISREG (status.st_mode))
    return -1;
  char path[32];
  snprintf (path, sizeof path, "/proc/self/fd/%d", pin->fd);
  return open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

void
pin_drop (struct pins *pins, struct pin *pin)
{
  int fd = -1;
  pthread_mutex_lock (&pins->lock);
  if (--pin->users == 0)
    {
      fd = pin->fd;
      free (pin->name);
    }
  pthread_mutex_unlock (&pins->lock);

  /* The last close may have a whole file system to let go of.  */
  if (fd >= 0)
    close (fd);
}
