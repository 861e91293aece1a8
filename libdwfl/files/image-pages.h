/* The bytes of a file, safe to read whatever happens to it on disk.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _IMAGE_PAGES_H
#define _IMAGE_PAGES_H 1

#include "files/file-stat.h"
#include "util/errors.h"

/* Touching a mapped file that was truncated raises SIGBUS, and one that was
   overwritten shows other bytes.  Reading every file whole is too slow, and
   keeping a descriptor for each does not scale.

   So an image is a private mapping in which the pages that we need are
   replaced by anonymous copies.  The kernel makes those for us, and so reports
   a failure as an error.  Only copied bytes may be touched.  The headers, the
   notes and the section names always are, as is all of a small file.  The
   calls on one image must not overlap.  */
struct file_image
{
  Elf *elf; /* Owns the bytes, and may outlive the image.  */
  char *bytes;
  size_t size;
  char *path;	  /* Where it was opened, or NULL.  */
  struct stat st; /* As it was then.  */
  GElf_Off start; /* Where it is in that file, which may be an archive.  */
  bool recent;	  /* Another write may have left ST as it is.  */
  const unsigned char *build_id;
  size_t build_id_len;

  /* The section headers as they are in the file: elf_compress edits them.  */
  void *shdrs;
  size_t shdrs_offset;
  size_t shdrs_size;

  size_t copied_bytes;
  unsigned char *copied; /* A bit for each page; NULL if all are.  */
  void *first_page;	 /* Never copied, so that it shows an overwrite.  */
  bool changed;		 /* Nothing more can be read.  Set atomically.  */
};

/* The most that one image may hold in any case.  */
#define IMAGE_MAX_BYTES ((size_t) 2 << 30)

static inline size_t
image_allowance (const struct file_image *image)
{
  uint64_t allowed = file_allowance (&image->st);
  return allowed < IMAGE_MAX_BYTES ? allowed : IMAGE_MAX_BYTES;
}

/* Copy in SIZE bytes from OFFSET, as far as the file has them.  */
extern Dwfl_Error __libdwfl_image_copy_range (struct file_image *image,
					      GElf_Off offset, GElf_Xword size)
    internal_function;

/* Copy in SCN, which may be NULL.  This must come before any call for its
   data, and fails if that would be too large to decompress.  */
extern Dwfl_Error __libdwfl_image_copy_section (struct file_image *image,
						Elf_Scn *scn)
    internal_function;

/* Copy SIZE bytes from OFFSET to BUFFER without keeping them.  */
extern Dwfl_Error __libdwfl_image_read (struct file_image *image, void *buffer,
					GElf_Off offset, size_t size)
    internal_function;

/* Copy SIZE bytes from FROM, which may be in a mapped file, to TO.  Returns
   DWFL_E_FILE_CHANGED where memcpy would raise SIGBUS.  */
extern Dwfl_Error __libdwfl_copy_mapped (void *to, const void *from,
					 size_t size) internal_function;

/* This much of the start of a file is always copied.  */
#define IMAGE_HEAD_SIZE 4096

/* Whether the file starts with the SIZE copied bytes at BYTES.  This call may
   overlap others.  */
extern bool __libdwfl_image_starts_with (const struct file_image *image,
					 const void *bytes, size_t size)
    internal_function;

/* Whether FD, whose status ST has IMAGE's version, still has IMAGE's contents.
   This call may overlap others.  */
extern bool __libdwfl_image_is_current (const struct file_image *image, int fd,
					const struct stat *st)
    internal_function;

#endif /* image-pages.h */
