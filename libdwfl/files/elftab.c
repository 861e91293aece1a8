/* The tracker's table of files.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/elftab.h"

/* Files are hashed by name alone, since they are looked for by several kinds
   of identity.  One name has few files at a time.  */

static uint32_t
hash_name (const char *name)
{
  return __libdwfl_hash_bytes (name, strlen (name));
}

static void
leave_idle (struct elftab *elftab, struct dwfl_shared_file *file)
{
  TAILQ_REMOVE (&elftab->idle, file, entry.idle);
  elftab->idle_bytes -= file->entry.idle_bytes;
  tracker_count (elftab->common, idle_files, -1);
}

static struct dwfl_shared_file *
find_locked (struct elftab *elftab, const char *name, uint32_t hash,
	     file_matcher *match, const void *arg)
{
  for (struct dwfl_shared_file *file = chain_first (&elftab->files, hash);
       file != NULL; file = (void *) file->entry.link.next)
    if (file->entry.link.hash == hash && strcmp (file->name, name) == 0
	&& match (file, arg))
      {
	if (file->entry.refs++ == 0)
	  leave_idle (elftab, file);
	tracker_count (elftab->common, file_hits, 1);
	return file;
      }
  return NULL;
}

struct dwfl_shared_file *internal_function
__libdwfl_elftab_find (struct elftab *elftab, const char *name,
		       file_matcher *match, const void *arg)
{
  uint32_t hash = hash_name (name);
  pthread_mutex_lock (&elftab->lock);
  struct dwfl_shared_file *file = find_locked (elftab, name, hash, match, arg);
  pthread_mutex_unlock (&elftab->lock);
  return file;
}

struct dwfl_shared_file *internal_function
__libdwfl_elftab_add (struct elftab *elftab, struct dwfl_shared_file *file,
		      file_matcher *match, const void *arg)
{
  if (file == NULL)
    return NULL;

  /* Files are opened without the lock, so two threads can bring the same.  */
  file->elftab = elftab;
  uint32_t hash = hash_name (file->name);
  pthread_mutex_lock (&elftab->lock);

  struct dwfl_shared_file *result
      = find_locked (elftab, file->name, hash, match, arg);
  if (result == NULL
      && __libdwfl_chain_add (&elftab->files, &file->entry.link, hash))
    {
      result = file;
      file->entry.refs = 1;
      tracker_count (elftab->common, files, 1);
      tracker_count (elftab->common, files_opened, !file->missing);
    }
  pthread_mutex_unlock (&elftab->lock);

  if (result != file)
    __libdwfl_file_free (file);
  return result;
}

struct dwfl_shared_file *internal_function
__libdwfl_file_ref (struct dwfl_shared_file *file)
{
  if (file != NULL)
    {
      pthread_mutex_lock (&file->elftab->lock);
      file->entry.refs++;
      pthread_mutex_unlock (&file->elftab->lock);
    }
  return file;
}

/* With the lock held, take files out of ELFTAB until at most MAX_FILES and
   MAX_BYTES are idle.  Then release the lock, and free them.  */
static void
evict_and_unlock (struct elftab *elftab, size_t max_files, size_t max_bytes)
{
  struct tracker_common *common = elftab->common;
  struct chain_link *evicted = NULL;
  while (__atomic_load_n (&common->counters.idle_files, __ATOMIC_RELAXED)
	     > max_files
	 || elftab->idle_bytes > max_bytes)
    {
      struct dwfl_shared_file *oldest = TAILQ_FIRST (&elftab->idle);
      leave_idle (elftab, oldest);
      __libdwfl_chain_remove (&elftab->files, &oldest->entry.link);
      tracker_count (common, files, -1);
      tracker_count (common, files_evicted, 1);
      oldest->entry.link.next = evicted;
      evicted = &oldest->entry.link;
    }
  pthread_mutex_unlock (&elftab->lock);

  for (struct chain_link *next; evicted != NULL; evicted = next)
    {
      next = evicted->next;
      __libdwfl_file_free ((struct dwfl_shared_file *) evicted);
    }
}

void internal_function
__libdwfl_file_unref (struct dwfl_shared_file *file)
{
  if (file == NULL)
    return;

  struct elftab *elftab = file->elftab;
  pthread_mutex_lock (&elftab->lock);
  if (--file->entry.refs == 0)
    {
      /* Whoever changed the contents had a reference, and dropped it under our
	 lock.  */
      file->entry.idle_bytes = __libdwfl_file_bytes (file);
      TAILQ_INSERT_TAIL (&elftab->idle, file, entry.idle);
      elftab->idle_bytes += file->entry.idle_bytes;
      tracker_count (elftab->common, idle_files, 1);
    }
  const Dwfl_Tracker_Options *options = &elftab->common->options;
  evict_and_unlock (elftab, options->max_idle_files, options->max_idle_bytes);
}

void internal_function
__libdwfl_elftab_init (struct elftab *elftab, struct tracker_common *common)
{
  *elftab = (struct elftab){ .common = common };
  pthread_mutex_init (&elftab->lock, NULL);
  TAILQ_INIT (&elftab->idle);
}

void internal_function
__libdwfl_elftab_end (struct elftab *elftab)
{
  /* Freeing one file can make another idle.  */
  while (!TAILQ_EMPTY (&elftab->idle))
    {
      pthread_mutex_lock (&elftab->lock);
      evict_and_unlock (elftab, 0, 0);
    }
  __libdwfl_chain_clear (&elftab->files, NULL);
  pthread_mutex_destroy (&elftab->lock);
}

void internal_function
__libdwfl_elftab_record (struct dwfl_shared_file *file,
			 const struct recorded_identity *identity)
{
  pthread_mutex_lock (&file->elftab->lock);
  file->entry.recorded = *identity;
  file->entry.has_record = true;
  pthread_mutex_unlock (&file->elftab->lock);
}

int64_t internal_function
__libdwfl_elftab_ctime (const struct dwfl_shared_file *file)
{
  pthread_mutex_lock (&file->elftab->lock);
  int64_t ctime = file->entry.ctime;
  pthread_mutex_unlock (&file->elftab->lock);
  return ctime;
}

/* Add IMAGE as the file called NAME, unless MATCH accepts another.  */
static Dwfl_Error
add_image (struct elftab *elftab, const char *name, struct file_image *image,
	   file_matcher *match, const void *arg,
	   struct dwfl_shared_file **filep)
{
  struct dwfl_shared_file *file
      = __libdwfl_file_new (elftab->common, name, image, NULL, 0);
  *filep = __libdwfl_elftab_add (elftab, file, match, arg);
  return *filep != NULL ? DWFL_E_NOERROR : DWFL_E_NOMEM;
}

static bool
match_version (struct dwfl_shared_file *file, const void *st)
{
  return shared_file_usable (file)
	 && same_version (&file->contents.image.st, st);
}

static bool
match_certain (struct dwfl_shared_file *file, const void *arg)
{
  const struct stat *st = arg;
  return match_version (file, st)
	 && file->entry.ctime == nanoseconds (&st->st_ctim);
}

/* Another thread has opened the file at the same time.  */
static bool
match_just_opened (struct dwfl_shared_file *file, const void *arg)
{
  const struct stat *st = arg;
  return (match_version (file, st)
	  && nanoseconds (&file->contents.image.st.st_ctim)
		 == nanoseconds (&st->st_ctim));
}

struct dwfl_shared_file *internal_function
__libdwfl_elftab_find_stat (struct elftab *elftab, const char *name,
			    const struct stat *st, int fd)
{
  struct dwfl_shared_file *file
      = __libdwfl_elftab_find (elftab, name, match_certain, st);
  if (file != NULL || fd < 0)
    return file;
  file = __libdwfl_elftab_find (elftab, name, match_version, st);
  if (file == NULL)
    return NULL;

  /* A modification time can be set, and need not move with a quick write.  So
     where the change time leaves doubt, the contents decide.  */
  int64_t ctime = changed_lately (st) ? 0 : nanoseconds (&st->st_ctim);
  bool current = __libdwfl_image_is_current (&file->contents.image, fd, st);
  pthread_mutex_lock (&elftab->lock);
  file->entry.ctime = current ? ctime : 0;
  file->entry.superseded |= !current;
  pthread_mutex_unlock (&elftab->lock);
  if (current)
    return file;
  __libdwfl_file_unref (file);
  return NULL;
}

Dwfl_Error internal_function
__libdwfl_elftab_open (struct elftab *elftab, const char *name, int fd,
		       const char *path, struct dwfl_shared_file **filep)
{
  struct stat st;
  if (fstat (fd, &st) != 0)
    return DWFL_E (ERRNO, errno);
  *filep = __libdwfl_elftab_find_stat (elftab, name, &st, fd);
  if (*filep != NULL)
    return DWFL_E_NOERROR;

  struct file_image image;
  Dwfl_Error error = __libdwfl_image_open (&image, fd, path);
  return error
	     ?: add_image (elftab, name, &image, match_just_opened, &image.st,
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
  return (!file->missing && file->contents.image.st.st_mode == 0
	  && file->contents.image.size == contents->size
	  && __libdwfl_image_starts_with (&file->contents.image,
					  contents->bytes, contents->size));
}

Dwfl_Error internal_function
__libdwfl_elftab_memory (struct elftab *elftab, const char *name,
			 const void *bytes, size_t size,
			 struct dwfl_shared_file **filep)
{
  const struct contents contents = { bytes, size };
  *filep = __libdwfl_elftab_find (elftab, name, match_contents, &contents);
  if (*filep != NULL)
    return DWFL_E_NOERROR;

  struct file_image image;
  Dwfl_Error error = __libdwfl_image_from_memory (&image, bytes, size);
  return error
	     ?: add_image (elftab, name, &image, match_contents, &contents,
			   filep);
}
