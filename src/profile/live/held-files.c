/* Holding on to mapped files until there is time to read them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef SYS_openat2
# include <linux/openat2.h>
#endif

#include "libeu.h"
#include "system.h"
#include "held-files.h"

enum
{
  MAX_HELD = 256
};

struct held_file
{
  unsigned int users; /* None if the slot is free.  */
  int fd;
  char *name;
  uint64_t identity[4];
  struct statx status; /* As of when it was taken.  */
};

struct held_files
{
  pthread_mutex_t lock;
  size_t limit;
  struct held_file slots[MAX_HELD];
};

struct held_files *
held_files_new (size_t limit)
{
  struct held_files *held_files = xcalloc (1, sizeof *held_files);
  pthread_mutex_init (&held_files->lock, NULL);
  held_files->limit = MIN (limit, MAX_HELD);
  return held_files;
}

void
held_files_free (struct held_files *held_files)
{
  pthread_mutex_destroy (&held_files->lock);
  free (held_files);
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

static bool
get_status (int fd, struct statx *status)
{
  *status = (struct statx){ 0 };
  return (statx (fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
		 STATX_SIZE | STATX_MTIME, status)
	  == 0);
}

struct held_file *
held_file_take (struct held_files *held_files, pid_t tid,
		const Dwfl_Mapping *mapping)
{
  const uint64_t identity[4] = { mapping->dev_major, mapping->dev_minor,
				 mapping->inode, mapping->inode_generation };
  struct held_file *held = NULL;

  /* Sharing keeps a thousand mappings of libc from using up the slots.  */
  pthread_mutex_lock (&held_files->lock);
  for (struct held_file *slot = held_files->slots;
       slot < held_files->slots + held_files->limit; slot++)
    if (slot->users == 0)
      held = held ?: slot;
    else if (memcmp (slot->identity, identity, sizeof identity) == 0
	     && strcmp (slot->name, mapping->name) == 0)
      {
	held = slot;
	break;
      }

  if (held != NULL && held->users == 0)
    {
      held->fd = open_mapped (tid, mapping);
      memcpy (held->identity, identity, sizeof identity);
      if (held->fd >= 0)
	{
	  held->name = xstrdup (mapping->name);
	  get_status (held->fd, &held->status);
	}
      else
	held = NULL;
    }
  if (held != NULL)
    held->users++;
  pthread_mutex_unlock (&held_files->lock);
  return held;
}

int
held_file_open (const struct held_file *held)
{
  /* Merely opening a device or a FIFO has effects.  */
  struct stat status;
  if (fstat (held->fd, &status) != 0 || !S_ISREG (status.st_mode))
    return -1;
  char path[32];
  snprintf (path, sizeof path, "/proc/self/fd/%d", held->fd);
  return open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

bool
held_file_unwritten (const struct held_file *held)
{
  struct statx now;
  return (get_status (held->fd, &now) && now.stx_size == held->status.stx_size
	  && now.stx_mtime.tv_sec == held->status.stx_mtime.tv_sec
	  && now.stx_mtime.tv_nsec == held->status.stx_mtime.tv_nsec);
}

void
held_file_drop (struct held_files *held_files, struct held_file *held)
{
  int fd = -1;
  pthread_mutex_lock (&held_files->lock);
  if (--held->users == 0)
    {
      fd = held->fd;
      free (held->name);
    }
  pthread_mutex_unlock (&held_files->lock);

  /* The last close may have a whole file system to let go of.  */
  if (fd >= 0)
    close (fd);
}
