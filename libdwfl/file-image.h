/* ELF files that can be read safely whatever happens to them on disk.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_IMAGE_H
#define _FILE_IMAGE_H 1

#include <sys/stat.h>
#include "libelfP.h"
#include "libdwflP.h"

#define HOST_ELFDATA (BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB)

/* Touching a mapped file that was truncated raises SIGBUS, and one that was
   overwritten shows other bytes.  Reading every file whole is too slow, and
   keeping a descriptor for each does not scale.

   So an image is a private mapping in which the pages that we need are
   "pinned": replaced by anonymous copies, which the kernel makes for us and
   so reports a failure as an error.  Only pinned bytes may be touched.  The
   headers, the notes and the section names always are, as is all of a small
   file.  The calls on one image must not overlap.  */
struct file_image
{
  Elf *elf; /* Owns the bytes, and may outlive the image.  */
  char *bytes;
  size_t size;
  char *path;	  /* Where it was opened, or NULL.  */
  struct stat st; /* As it was then.  */
  bool recent;	  /* Another write may have left ST as it is.  */
  const unsigned char *build_id;
  size_t build_id_len;

  /* The section headers as they are in the file: elf_compress edits them.  */
  void *shdrs;
  size_t shdrs_offset;
  size_t shdrs_size;

  size_t pinned_bytes;
  unsigned char *pinned; /* A bit for each page; NULL if all are.  */
  void *first_page;	 /* Never pinned, so that it shows an overwrite.  */
  bool changed;		 /* Nothing more can be read.  Set atomically.  */
};

/* Whether ERROR says that we lack memory or descriptors, and so says nothing
   of the file.  It must not be remembered as a property of that.  */
static inline bool
transient_error (Dwfl_Error error)
{
  return (error == DWFL_E_NOMEM || error == DWFL_E (ERRNO, ENOMEM)
	  || error == DWFL_E (ERRNO, EMFILE) || error == DWFL_E (ERRNO, ENFILE)
	  || error == DWFL_E (LIBELF, ELF_E_NOMEM));
}

/* Return errno as an error if that is a transient one.  Callbacks tell of such
   failures only so, and parts of libdw and libelf quietly go on after them. */
static inline Dwfl_Error
transient_errno (void)
{
  Dwfl_Error error = DWFL_E (ERRNO, errno);
  return transient_error (error) ? error : DWFL_E_NOERROR;
}

static inline bool
same_inode (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static inline int64_t
nanoseconds (const struct timespec *time)
{
  return (uint64_t) time->tv_sec * 1000000000 + time->tv_nsec;
}

static inline bool
same_version (const struct stat *a, const struct stat *b)
{
  return (same_inode (a, b) && a->st_size == b->st_size
	  && nanoseconds (&a->st_mtim) == nanoseconds (&b->st_mtim));
}

/* A modification time can be set back, but that gives a new change time.
   Whether NOW has none, or has one that a new link, mode or owner explains. */
static inline bool
change_explained (const struct stat *then, const struct stat *now)
{
  return (nanoseconds (&then->st_ctim) == nanoseconds (&now->st_ctim)
	  || then->st_nlink != now->st_nlink || then->st_mode != now->st_mode
	  || then->st_uid != now->st_uid || then->st_gid != now->st_gid);
}

/* How many bytes the file with status ST may make us read or decompress.  A
   sparse file can claim any size at no cost to its owner, so this goes by what
   it takes on disk, and allows for file systems that compress.  */
static inline uint64_t
file_allowance (const struct stat *st)
{
  return (64 << 20) + 16 * 512 * (uint64_t) st->st_blocks;
}

/* The most that one image may hold in any case.  */
#define IMAGE_MAX_BYTES ((size_t) 2 << 30)

static inline size_t
image_allowance (const struct file_image *image)
{
  uint64_t allowed = file_allowance (&image->st);
  return allowed < IMAGE_MAX_BYTES ? allowed : IMAGE_MAX_BYTES;
}

/* perf keeps only so much of a longer build ID.  */
#define PERF_BUILD_ID_SIZE 20

static inline bool
image_has_build_id (const struct file_image *image, const void *id, size_t len)
{
  return (len > 0
	  && (image->build_id_len == len
	      || (len == PERF_BUILD_ID_SIZE && image->build_id_len > len))
	  && memcmp (image->build_id, id, len) == 0);
}

/* Make IMAGE from the regular file FD, which is only borrowed.  PATH may be
   NULL.  After an error there is nothing to close.  */
extern Dwfl_Error __libdwfl_image_open (struct file_image *image, int fd,
					const char *path) internal_function;

/* Make IMAGE from a copy of the SIZE bytes at BYTES.  */
extern Dwfl_Error __libdwfl_image_copy (struct file_image *image,
					const void *bytes, size_t size)
    internal_function;

/* Make IMAGE a second one of the file that FROM has.  */
extern Dwfl_Error __libdwfl_image_clone (struct file_image *image,
					 struct file_image *from)
    internal_function;

/* IMAGE may also be all zero.  */
extern void __libdwfl_image_close (struct file_image *image) internal_function;

/* Pin SIZE bytes from OFFSET, as far as the file has them.  */
extern Dwfl_Error __libdwfl_image_pin (struct file_image *image,
				       GElf_Off offset, GElf_Xword size)
    internal_function;

/* Pin SCN, which may be NULL.  This must come before any call for its data,
   and fails if that would be too large to decompress.  */
extern Dwfl_Error __libdwfl_image_pin_section (struct file_image *image,
					       Elf_Scn *scn) internal_function;

/* Copy SIZE bytes from OFFSET to BUFFER without pinning them.  */
extern Dwfl_Error __libdwfl_image_read (struct file_image *image, void *buffer,
					GElf_Off offset, size_t size)
    internal_function;

/* Copy SIZE bytes from FROM, which may be in a mapped file, to TO.  Returns
   DWFL_E_FILE_CHANGED where memcpy would raise SIGBUS.  */
extern Dwfl_Error __libdwfl_copy_mapped (void *to, const void *from,
					 size_t size) internal_function;

/* Whether the file with status ST was changed so lately that its times would
   stay the same if it were written again now.  */
extern bool __libdwfl_changed_lately (const struct stat *st) internal_function;

/* Whether FD, whose status ST has IMAGE's version, still has IMAGE's contents.
   This call may overlap others.  */
extern bool __libdwfl_image_is_current (const struct file_image *image, int fd,
					const struct stat *st)
    internal_function;

/* This much of the start of a file is always pinned.  */
#define IMAGE_HEAD_SIZE 4096

/* Whether the file starts with the SIZE pinned bytes at BYTES.  This call may
   overlap others.  */
extern bool __libdwfl_image_starts_with (const struct file_image *image,
					 const void *bytes, size_t size)
    internal_function;

/* Return the section called NAME, if it has contents, and store its header in
   SHDR.  */
extern Elf_Scn *__libdwfl_image_section (const struct file_image *image,
					 const char *name, GElf_Shdr *shdr)
    internal_function;

/* Open the regular file PATH for reading, and fill in ST.  Anything else,
   such as a FIFO, a device or an empty file, is never opened.  If ROOT is not
   NULL, PATH and the symbolic links on it are resolved inside that directory.
   Returns a descriptor, or -1 with errno set.  */
extern int __libdwfl_open_regular (const char *root, const char *path,
				   struct stat *st) internal_function;

/* Whether PID is known to be in another mount namespace, where its paths do
   not mean what they mean to us.  */
extern bool __libdwfl_foreign_mounts (pid_t pid) internal_function;

#endif /* file-image.h */
