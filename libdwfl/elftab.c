/* The tracker's table of files.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "shared-file.h"

/* Files are hashed by name alone, since they are looked for by several kinds
   of identity.  One name has few files at a time.  */

static uint32_t
hash_name (const char *name)
{
  return __libdwfl_hash_bytes (name, strlen (name));
}

static void
leave_idle (Dwfl_Process_Tracker *tracker, struct dwfl_shared_file *file)
{
  TAILQ_REMOVE (&tracker->idle, file, idle);
  tracker->idle_bytes -= file->idle_bytes;
  tracker_count (tracker, idle_files, -1);
}

static struct dwfl_shared_file *
find_locked (Dwfl_Process_Tracker *tracker, const char *name, uint32_t hash,
	     file_matcher *match, const void *arg)
{
  for (struct dwfl_shared_file *file = chain_first (&tracker->elftab, hash);
       file != NULL; file = (void *) file->link.next)
    if (file->link.hash == hash && strcmp (file->name, name) == 0
	&& match (file, arg))
      {
	if (file->refs++ == 0)
	  leave_idle (tracker, file);
	tracker_count (tracker, file_hits, 1);
	return file;
      }
  return NULL;
}

struct dwfl_shared_file *internal_function
__libdwfl_elftab_find (Dwfl_Process_Tracker *tracker, const char *name,
		       file_matcher *match, const void *arg)
{
  uint32_t hash = hash_name (name);
  pthread_mutex_lock (&tracker->elftab_lock);
  struct dwfl_shared_file *file
      = find_locked (tracker, name, hash, match, arg);
  pthread_mutex_unlock (&tracker->elftab_lock);
  return file;
}

struct dwfl_shared_file *internal_function
__libdwfl_elftab_add (struct dwfl_shared_file *file, file_matcher *match,
		      const void *arg)
{
  if (file == NULL)
    return NULL;

  /* Files are opened without the lock, so two threads can bring the same.  */
  Dwfl_Process_Tracker *tracker = file->tracker;
  uint32_t hash = hash_name (file->name);
  pthread_mutex_lock (&tracker->elftab_lock);
  tracker->free_file = __libdwfl_file_free;
  struct dwfl_shared_file *result
      = find_locked (tracker, file->name, hash, match, arg);
  if (result == NULL
      && __libdwfl_chain_add (&tracker->elftab, &file->link, hash))
    {
      result = file;
      file->refs = 1;
      tracker_count (tracker, files, 1);
      tracker_count (tracker, files_opened, !file->missing);
    }
  pthread_mutex_unlock (&tracker->elftab_lock);

  if (result != file)
    __libdwfl_file_free (file);
  return result;
}

struct dwfl_shared_file *internal_function
__libdwfl_file_ref (struct dwfl_shared_file *file)
{
  if (file != NULL)
    {
      pthread_mutex_lock (&file->tracker->elftab_lock);
      file->refs++;
      pthread_mutex_unlock (&file->tracker->elftab_lock);
    }
  return file;
}

static void
unref_locked (Dwfl_Process_Tracker *tracker, struct dwfl_shared_file *file)
{
  if (file == NULL || --file->refs > 0)
    return;

  /* Whoever changed these had a reference, and dropped it under our lock.  */
  file->idle_bytes = (sizeof *file + file->image.pinned_bytes
		      + file->debug.pinned_bytes + file->part_bytes);
  TAILQ_INSERT_TAIL (&tracker->idle, file, idle);
  tracker->idle_bytes += file->idle_bytes;
  tracker_count (tracker, idle_files, 1);
}

void internal_function
__libdwfl_file_unref (struct dwfl_shared_file *file)
{
  if (file == NULL)
    return;

  Dwfl_Process_Tracker *tracker = file->tracker;
  struct chain_link *evicted = NULL;
  pthread_mutex_lock (&tracker->elftab_lock);
  unref_locked (tracker, file);
  while (__atomic_load_n (&tracker->counters.idle_files, __ATOMIC_RELAXED)
	     > tracker->options.max_idle_files
	 || tracker->idle_bytes > tracker->options.max_idle_bytes)
    {
      struct dwfl_shared_file *oldest = TAILQ_FIRST (&tracker->idle);
      leave_idle (tracker, oldest);
      __libdwfl_chain_remove (&tracker->elftab, &oldest->link);
      unref_locked (tracker, oldest->fetched);
      tracker_count (tracker, files, -1);
      tracker_count (tracker, files_evicted, 1);
      oldest->link.next = evicted;
      evicted = &oldest->link;
    }
  pthread_mutex_unlock (&tracker->elftab_lock);

  for (struct chain_link *next; evicted != NULL; evicted = next)
    {
      next = evicted->next;
      __libdwfl_file_free (evicted);
    }
}

/* Add IMAGE as the file called NAME, unless MATCH accepts another.  */
static Dwfl_Error
add_image (Dwfl_Process_Tracker *tracker, const char *name,
	   struct file_image *image, file_matcher *match, const void *arg,
	   struct dwfl_shared_file **filep)
{
  struct dwfl_shared_file *file
      = __libdwfl_file_new (tracker, name, image, NULL, 0);
  *filep = __libdwfl_elftab_add (file, match, arg);
  return *filep != NULL ? DWFL_E_NOERROR : DWFL_E_NOMEM;
}

static bool
match_version (struct dwfl_shared_file *file, const void *st)
{
  return shared_file_usable (file) && same_version (&file->image.st, st);
}

static bool
match_certain (struct dwfl_shared_file *file, const void *arg)
{
  const struct stat *st = arg;
  return match_version (file, st) && file->ctime == nanoseconds (&st->st_ctim);
}

/* Another thread has opened the file at the same time.  */
static bool
match_twin (struct dwfl_shared_file *file, const void *arg)
{
  const struct stat *st = arg;
  return (match_version (file, st)
	  && nanoseconds (&file->image.st.st_ctim)
		 == nanoseconds (&st->st_ctim));
}

struct dwfl_shared_file *internal_function
__libdwfl_elftab_find_stat (Dwfl_Process_Tracker *tracker, const char *name,
			    const struct stat *st, int fd)
{
  struct dwfl_shared_file *file
      = __libdwfl_elftab_find (tracker, name, match_certain, st);
  if (file != NULL)
    return file;
  file = __libdwfl_elftab_find (tracker, name, match_version, st);
  if (file == NULL)
    return NULL;

  /* A modification time can be set, and need not move with a quick write.  So
     where the change time leaves doubt, the contents decide.  */
  int64_t ctime
      = __libdwfl_changed_lately (st) ? 0 : nanoseconds (&st->st_ctim);
  bool current = __libdwfl_image_is_current (&file->image, fd, st);
  pthread_mutex_lock (&tracker->elftab_lock);
  __atomic_store_n (&file->ctime, current ? ctime : 0, __ATOMIC_RELAXED);
  file->superseded |= !current;
  pthread_mutex_unlock (&tracker->elftab_lock);
  if (current)
    return file;
  __libdwfl_file_unref (file);
  return NULL;
}

Dwfl_Error internal_function
__libdwfl_elftab_open (Dwfl_Process_Tracker *tracker, const char *name, int fd,
		       const char *path, struct dwfl_shared_file **filep)
{
  struct stat st;
  if (fstat (fd, &st) != 0)
    return DWFL_E (ERRNO, errno);
  *filep = __libdwfl_elftab_find_stat (tracker, name, &st, fd);
  if (*filep != NULL)
    return DWFL_E_NOERROR;

  struct file_image image;
  Dwfl_Error error = __libdwfl_image_open (&image, fd, path);
  return error
	     ?: add_image (tracker, name, &image, match_twin, &image.st,
			   filep);
}

struct contents
{
  const void *bytes;
  size_t size;
};

static bool
match_contents (struct dwfl_shared_file *file, const void *arg)
{
  const struct contents *contents = arg;
  return (!file->missing && file->image.st.st_mode == 0
	  && file->image.size == contents->size
	  && __libdwfl_image_starts_with (&file->image, contents->bytes,
					  contents->size));
}

Dwfl_Error internal_function
__libdwfl_elftab_memory (Dwfl_Process_Tracker *tracker, const char *name,
			 const void *bytes, size_t size,
			 struct dwfl_shared_file **filep)
{
  const struct contents contents = { bytes, size };
  *filep = __libdwfl_elftab_find (tracker, name, match_contents, &contents);
  if (*filep != NULL)
    return DWFL_E_NOERROR;

  struct file_image image;
  Dwfl_Error error = __libdwfl_image_copy (&image, bytes, size);
  return error
	     ?: add_image (tracker, name, &image, match_contents, &contents,
			   filep);
}
