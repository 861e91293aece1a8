/* Open an ELF file as an image.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_IMAGE_H
#define _FILE_IMAGE_H 1

#include "files/image-pages.h"

#define HOST_ELFDATA (BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB)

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
extern Dwfl_Error __libdwfl_image_from_memory (struct file_image *image,
					       const void *bytes, size_t size)
    internal_function;

/* Make IMAGE from a copy of the SIZE bytes at START of FD, whose status is
   ST.  */
extern Dwfl_Error __libdwfl_image_from_range (struct file_image *image, int fd,
					      const struct stat *st,
					      GElf_Off start, GElf_Xword size)
    internal_function;

/* Make IMAGE a second one of the file that FROM has.  */
extern Dwfl_Error __libdwfl_image_clone (struct file_image *image,
					 struct file_image *from)
    internal_function;

/* IMAGE may also be all zero.  */
extern void __libdwfl_image_close (struct file_image *image) internal_function;

/* Return the section called NAME, if it has contents, and store its header in
   SHDR.  */
extern Elf_Scn *__libdwfl_image_section (const struct file_image *image,
					 const char *name, GElf_Shdr *shdr)
    internal_function;

#endif /* file-image.h */
