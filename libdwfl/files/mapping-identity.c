/* Decide whether a file is the one that a mapping record means.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#ifdef __linux__
# include <sys/ioctl.h>
# include <sys/sysmacros.h>
# include <sys/vfs.h>
# define GET_GENERATION _IOR ('v', 1, long)
# define TMPFS_TYPE 0x01021994
#endif
#include "files/debug-file.h"
#include "files/mapping-identity.h"
#include "files/open-regular.h"

void internal_function
__libdwfl_want (struct wanted *wanted, const Dwfl *dwfl,
		const Dwfl_Mapping *mapping)
{
  const struct tracker_common *common = dwfl->view->elftab->common;
  bool other = tracker_flag (common, DWFL_TRACKER_OTHER_MACHINE);
  *wanted = (struct wanted){
    .name = mapping->name ?: mapping->path ?: "",
    .identity = { makedev (mapping->dev_major, mapping->dev_minor),
		  mapping->inode, mapping->inode_generation },
    .build_id = mapping->build_id,
    .build_id_len = mapping->build_id_len,
    .time = mapping->time ?: INT64_MAX,
    .build_id_time = mapping->build_id_time ?: mapping->time,
    .late = (mapping->flags & DWFL_MAPPING_LATE_BUILD_ID) && !other,
    .other_machine = other,
    .build_id_cache = common->options.build_id_cache,
  };
}

/* Either time alone can be late without a write: the one was set, or the other
   came with a new link.  See also __libdwfl_may_be_overwritten.  */
static bool
written_since (const struct wanted *wanted, const struct stat *st)
{
  return (nanoseconds (&st->st_mtim) > wanted->time
	  && nanoseconds (&st->st_ctim) > wanted->time);
}

/* Return the generation of FD's inode, or 0 if its file system has none.  */
static uint32_t
generation_of (int fd __attribute__ ((unused)))
{
  /* The request is for a long, but an int is stored.  */
  uint32_t generation[2] = { 0 };
#ifdef __linux__
  if (ioctl (fd, GET_GENERATION, generation) != 0)
    return 0;
#endif
  return generation[0];
}

bool internal_function
__libdwfl_is_recorded_inode (const struct wanted *wanted, int fd,
			     const struct stat *st)
{
  const struct recorded_identity *identity = &wanted->identity;
  return (identity->device == st->st_dev && identity->inode == st->st_ino
	  && identity->generation != 0
	  && identity->generation == generation_of (fd));
}

bool internal_function
__libdwfl_is_mapped_file (struct wanted *wanted, int fd, const struct stat *st)
{
  const struct recorded_identity *identity = &wanted->identity;
  /* The devices are not compared, as they differ on btrfs and overlayfs.  */
  if (!inode_agrees (identity->inode, st))
    return false;

  /* The number of a deleted inode is soon given to a new file.  */
  uint32_t generation = identity->generation != 0 ? generation_of (fd) : 0;
  if (generation != 0 && generation != (uint32_t) identity->generation)
    return false;

#ifdef __linux__
  /* Every tmpfs counts its inodes from 1, but does give its true device.  */
  struct statfs fs;
  if (identity->device != 0 && identity->device != st->st_dev
      && fstatfs (fd, &fs) == 0 && fs.f_type == TMPFS_TYPE)
    return false;
#endif

  if (!written_since (wanted, st))
    return true;
  wanted->retry_from
      = MIN (nanoseconds (&st->st_mtim), nanoseconds (&st->st_ctim));
  return false;
}

/* A package manager replaces a file and never overwrites it, while every run
   of perf that links libc into its cache changes that one's ctime.  */
static bool
is_packaged (const char *name)
{
  return ((startswith (name, "/usr/") && !startswith (name, "/usr/local/"))
	  || startswith (name, "/lib/") || startswith (name, "/lib64/")
	  || startswith (name, "/bin/") || startswith (name, "/sbin/"));
}

/* Whether perf has linked IMAGE, with status ST, as it is now.  */
static bool
is_linked_by_perf (const struct wanted *wanted, const struct file_image *image,
		   const struct stat *st)
{
  /* The cache may be another user's, if the build ID came from there.  */
  if (wanted->late)
    return st->st_nlink > 1;

  char path[SHARED_PATH_MAX];
  struct stat cached;
  return (wanted->build_id_cache != NULL && image->build_id_len > 0
	  && __libdwfl_build_id_path (path, sizeof path,
				      wanted->build_id_cache, image->build_id,
				      image->build_id_len, "/elf")
	  && stat (path, &cached) == 0 && same_inode (&cached, st));
}

bool internal_function
__libdwfl_may_be_overwritten (struct wanted *wanted,
			      const struct file_image *image,
			      const struct stat *st)
{
  if (nanoseconds (&st->st_ctim) <= wanted->time || st->st_nlink == 0
      || is_packaged (wanted->name) || is_linked_by_perf (wanted, image, st))
    return false;
  wanted->retry_from = nanoseconds (&st->st_ctim);
  return true;
}

bool internal_function
__libdwfl_file_may_be_wanted (struct wanted *wanted,
			      const struct dwfl_shared_file *file)
{
  const struct file_image *image = &file->contents.image;
  if (wanted->build_id_len > 0)
    return image_has_build_id (image, wanted->build_id, wanted->build_id_len);
  return (wanted->other_machine || image->st.st_mode == 0
	  || (inode_agrees (wanted->identity.inode, &image->st)
	      && !written_since (wanted, &image->st)
	      && !__libdwfl_may_be_overwritten (wanted, image, &image->st)));
}

static bool
same_record (const struct dwfl_shared_file *file, const struct wanted *wanted)
{
  return memcmp (&file->entry.recorded, &wanted->identity,
		 sizeof file->entry.recorded)
	 == 0;
}

static bool
same_build_id (const struct dwfl_shared_file *file,
	       const struct wanted *wanted)
{
  return (file->build_id_len == wanted->build_id_len
	  && (file->build_id_len == 0
	      || memcmp (file->build_id, wanted->build_id, file->build_id_len)
		     == 0));
}

static struct dwfl_shared_file *
find (struct elftab *elftab, file_matcher *match, const struct wanted *wanted)
{
  return __libdwfl_elftab_find (elftab, wanted->name, match, wanted);
}

static bool
match_missing (struct dwfl_shared_file *file, const void *arg)
{
  const struct wanted *wanted = arg;
  return (file->missing && same_record (file, wanted)
	  && same_build_id (file, wanted)
	  && (file->entry.retry_from == 0
	      || wanted->time < file->entry.retry_from));
}

static bool
match_build_id (struct dwfl_shared_file *file, const void *arg)
{
  const struct wanted *wanted = arg;
  return (shared_file_usable (file)
	  && image_has_build_id (&file->contents.image, wanted->build_id,
				 wanted->build_id_len)
	  && (!wanted->late || same_record (file, wanted)));
}

static bool
match_record (struct dwfl_shared_file *file, const void *arg)
{
  const struct wanted *wanted = arg;
  if (!shared_file_usable (file) || !file->entry.has_record
      || !same_record (file, wanted))
    return false;
  return wanted->other_machine
	 || !written_since (wanted, &file->contents.image.st);
}

/* Whether the cached FILE is what a live process PID has at that path now.  */
static bool
still_current (const struct dwfl_shared_file *file,
	       const struct wanted *wanted, pid_t pid)
{
  /* One device and inode are one file, wherever that is seen from.  Without
     the device, only the view of the process itself will do.  */
  char path[SHARED_PATH_MAX];
  const char *where = file->contents.image.path;
  if (wanted->identity.device != file->contents.image.st.st_dev
      || where == NULL || startswith (where, "/proc/"))
    {
      snprintf (path, sizeof path, "/proc/%d/root%s", (int) pid, file->name);
      where = path;
    }

  struct stat st;
  return (stat (where, &st) == 0
	  && same_version (&st, &file->contents.image.st)
	  && nanoseconds (&st.st_ctim) == __libdwfl_elftab_ctime (file));
}

struct dwfl_shared_file *internal_function
__libdwfl_recall_file (const struct wanted *wanted, const Dwfl *dwfl)
{
  struct elftab *elftab = dwfl->view->elftab;
  pid_t pid = live_pid (dwfl);
  struct dwfl_shared_file *file = NULL;
  if (wanted->build_id_len > 0)
    file = find (elftab, match_build_id, wanted);
  else if (wanted->name[0] == '/')
    {
      file = find (elftab, match_record, wanted);
      if (file != NULL && pid > 0 && !still_current (file, wanted, pid))
	{
	  __libdwfl_file_unref (file);
	  file = NULL;
	}
    }

  /* A live process can have what was not found for another.  */
  if (file == NULL && pid <= 0 && wanted->name[0] == '/')
    file = find (elftab, match_missing, wanted);
  return file;
}

/* A process that is gone, with its container or its deleted file, has mapped
   the same as an earlier one if the record names the very inode.  */
static bool
match_unreachable (struct dwfl_shared_file *file, const void *arg)
{
  const struct wanted *wanted = arg;
  return (match_record (file, wanted) && wanted->build_id_len == 0
	  && wanted->retry_from == 0 && wanted->identity.generation != 0
	  && wanted->identity.device == file->contents.image.st.st_dev);
}

struct dwfl_shared_file *internal_function
__libdwfl_missing_file (const struct wanted *wanted, struct elftab *elftab)
{
  struct dwfl_shared_file *file = find (elftab, match_unreachable, wanted);
  if (file == NULL)
    file = find (elftab, match_missing, wanted);
  if (file != NULL)
    return file;

  file = __libdwfl_file_new (elftab->common, wanted->name, NULL,
			     wanted->build_id, wanted->build_id_len);
  if (file != NULL)
    {
      file->entry.recorded = wanted->identity;
      file->entry.retry_from = wanted->retry_from;
    }
  return __libdwfl_elftab_add (elftab, file, match_missing, wanted);
}
