/* A tracker's table of files.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _ELFTAB_H
#define _ELFTAB_H 1

#include "files/shared-file.h"

/* Only elftab.c touches this.  A file's lock may be held while LOCK is taken;
   nothing is taken, and no caller's callback made, under LOCK.  */
struct elftab
{
  struct tracker_common *common;
  pthread_mutex_t lock;
  struct chain_table files;		/* By name.  */
  TAILQ_HEAD (, dwfl_shared_file) idle; /* Longest unused first.  */
  size_t idle_bytes;
};

extern void __libdwfl_elftab_init (struct elftab *elftab,
				   struct tracker_common *common)
    internal_function;

/* Free ELFTAB's files, to which only they themselves may still refer.  */
extern void __libdwfl_elftab_end (struct elftab *elftab) internal_function;

/* Whatever returns a file returns a reference to it.  */

/* Whether FILE is the one that ARG means.  The elftab's lock is held.  */
typedef bool file_matcher (struct dwfl_shared_file *file, const void *arg);

/* Return the file called NAME that MATCH accepts, or NULL.  */
extern struct dwfl_shared_file *
__libdwfl_elftab_find (struct elftab *elftab, const char *name,
		       file_matcher *match, const void *arg) internal_function;

/* Add the new FILE, which may be NULL, to ELFTAB.  If MATCH accepts another of
   its name, free FILE and return that instead.  Return NULL for lack of
   memory.  */
extern struct dwfl_shared_file *
__libdwfl_elftab_add (struct elftab *elftab, struct dwfl_shared_file *file,
		      file_matcher *match, const void *arg) internal_function;

/* Return the file called NAME that FD, with status ST, is, or NULL.  If FD is
   -1, ST alone has to leave no doubt.  */
extern struct dwfl_shared_file *
__libdwfl_elftab_find_stat (struct elftab *elftab, const char *name,
			    const struct stat *st, int fd) internal_function;

/* Find or add the file called NAME that FD, opened as PATH, is.  */
extern Dwfl_Error
__libdwfl_elftab_open (struct elftab *elftab, const char *name, int fd,
		       const char *path, struct dwfl_shared_file **filep)
    internal_function;

/* The same for an image in memory, which is known by its contents.  */
extern Dwfl_Error __libdwfl_elftab_memory (struct elftab *elftab,
					   const char *name, const void *bytes,
					   size_t size,
					   struct dwfl_shared_file **filep)
    internal_function;

/* Both allow NULL.  */
extern struct dwfl_shared_file *
__libdwfl_file_ref (struct dwfl_shared_file *file) internal_function;
extern void __libdwfl_file_unref (struct dwfl_shared_file *file)
    internal_function;

/* Note that a mapping record with IDENTITY has led to FILE.  */
extern void __libdwfl_elftab_record (struct dwfl_shared_file *file,
				     const struct recorded_identity *identity)
    internal_function;

/* Return the change time with which FILE is known to be unchanged, or 0.  */
extern int64_t __libdwfl_elftab_ctime (const struct dwfl_shared_file *file)
    internal_function;

/* In a file_matcher: whether FILE is fit for a new mapping.  */
static inline bool
shared_file_usable (const struct dwfl_shared_file *file)
{
  return (
      !file->missing && !file->entry.superseded
      && !__atomic_load_n (&file->contents.image.changed, __ATOMIC_RELAXED));
}

#endif /* elftab.h */
