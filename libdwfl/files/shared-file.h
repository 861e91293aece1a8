/* The files that the processes of a tracker share.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _SHARED_FILE_H
#define _SHARED_FILE_H 1

#include <pthread.h>
#include "files/elftab-entry.h"
#include "files/file-image.h"
#include "util/tracker-common.h"

/* A kind of thing that is derived from a file, such as its symbol index.  It
   is made at first need, ends with the file, and is private to the one source
   file that defines its kind.  */
struct file_part_kind
{
  size_t size;
  /* Free what PART owns.  This may be NULL.  */
  void (*destroy) (void *part);
  /* Return what PART holds that is not in the file's PART_BYTES.  Likewise. */
  size_t (*held_bytes) (const void *part);
};

struct file_part
{
  struct file_part *next;
  const struct file_part_kind *kind;
  uint64_t data[];
};

/* What is read from a file.  It may be touched only with LOCK held, which is
   recursive since callbacks are made under it.  The path, status, size and
   build ID of IMAGE never change, and need no lock.  */
struct file_contents
{
  pthread_mutex_t lock;
  struct file_image image;
  struct file_part *parts; /* Newest first, each added by a release store.  */
  size_t part_bytes;	   /* Roughly what they hold.  */
};

/* Each module and mapping of a file holds a reference to it, so nothing that
   an unwinder can reach is freed under it.  */
struct dwfl_shared_file
{
  struct elftab_entry entry;
  struct file_contents contents;

  /* The rest never changes once the file is in its elftab.  */
  struct elftab *elftab;
  struct tracker_common *common;
  uint64_t id;
  char *name;

  /* A file that was not found has an entry too, to remember that.  It has no
     image, and nothing below but the build ID that was wanted.  */
  bool missing;
  const unsigned char *build_id;
  size_t build_id_len;

  GElf_Ehdr ehdr;
  bool has_interpreter;
  GElf_Phdr *loads; /* The PT_LOAD headers.  */
  size_t nloads;
  GElf_Addr low, high; /* Their extent, rounded as dwfl_file.vaddr is.  */
};

static inline void
shared_file_lock (struct dwfl_shared_file *file)
{
  pthread_mutex_lock (&file->contents.lock);
}

static inline void
shared_file_unlock (struct dwfl_shared_file *file)
{
  pthread_mutex_unlock (&file->contents.lock);
}

/* Return FILE's part of KIND, or NULL if it has none yet.  This needs no
   lock.  */
static inline void *
shared_file_find_part (const struct dwfl_shared_file *file,
		       const struct file_part_kind *kind)
{
  struct file_part *part
      = __atomic_load_n (&file->contents.parts, __ATOMIC_ACQUIRE);
  while (part != NULL && part->kind != kind)
    part = part->next;
  return part != NULL ? part->data : NULL;
}

/* Likewise, but add a zeroed one if there is none, for which this takes FILE's
   lock.  Returns NULL for lack of memory.  */
extern void *__libdwfl_file_part (struct dwfl_shared_file *file,
				  const struct file_part_kind *kind)
    internal_function;

/* Return FILE's PT_LOAD that has FLAGS and file contents at ADDR, or NULL.  */
static inline const GElf_Phdr *
shared_file_load (const struct dwfl_shared_file *file, GElf_Addr addr,
		  GElf_Word flags)
{
  for (const GElf_Phdr *p = file->loads; p < file->loads + file->nloads; p++)
    if (addr - p->p_vaddr < p->p_filesz && (p->p_flags & flags) == flags)
      return p;
  return NULL;
}

/* Make a file called NAME that is not yet in an elftab.  It takes over IMAGE
   even on failure.  Without one, it is missing, and BUILD_ID is wanted.  */
extern struct dwfl_shared_file *
__libdwfl_file_new (struct tracker_common *common, const char *name,
		    struct file_image *image, const unsigned char *build_id,
		    size_t build_id_len) internal_function;

extern void __libdwfl_file_free (struct dwfl_shared_file *file)
    internal_function;

/* Return roughly how much memory FILE holds.  Nothing else may be using it. */
extern size_t __libdwfl_file_bytes (const struct dwfl_shared_file *file)
    internal_function;

#endif /* shared-file.h */
