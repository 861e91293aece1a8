/* Take our own copy of the bytes of a mapped file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <system.h>
#include "files/image-pages.h"

/* Copy by way of the empty pipe FDS.  Where memcpy would raise SIGBUS, write
   just fails.  */
static Dwfl_Error
copy_through (const int fds[2], char *to, const char *from, size_t size)
{
  while (size > 0)
    {
      ssize_t n = TEMP_FAILURE_RETRY (write (fds[1], from, size));
      if (n < 0 && errno == ENOMEM)
	return DWFL_E_NOMEM;
      if (n <= 0 || TEMP_FAILURE_RETRY (read (fds[0], to, n)) != n)
	return DWFL_E_FILE_CHANGED;
      to += n;
      from += n;
      size -= n;
    }
  return DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_copy_mapped (void *to, const void *from, size_t size)
{
#ifdef HAVE_PROCESS_VM_READV
  /* This takes one call.  Where it fails or is refused, the pipe decides.  */
  const struct iovec local = { to, size }, remote = { (void *) from, size };
  int saved_errno = errno;
  if (process_vm_readv (getpid (), &local, 1, &remote, 1, 0) == (ssize_t) size)
    return DWFL_E_NOERROR;
  errno = saved_errno;
#endif

  int fds[2];
  if (pipe2 (fds, O_CLOEXEC | O_NONBLOCK) != 0)
    return DWFL_E (ERRNO, errno);
  Dwfl_Error error = copy_through (fds, to, from, size);
  close (fds[0]);
  close (fds[1]);
  return error;
}

bool internal_function
__libdwfl_image_is_current (const struct file_image *image, int fd,
			    const struct stat *st)
{
  bool whole = image->copied == NULL;
  if (!whole && !change_explained (&image->st, st))
    return false;

  size_t size = whole ? image->size : IMAGE_HEAD_SIZE;
  void *bytes = malloc (size);
  bool same
      = (bytes != NULL && pread_retry (fd, bytes, size, 0) == (ssize_t) size
	 && __libdwfl_image_starts_with (image, bytes, size));
  free (bytes);
  return same;
}

/* Check that what was just read from IMAGE is what it had when it was opened.
   Its path may lead elsewhere by now, or its times leave doubt.  The first
   page then has to tell, which holds the sizes of the segments and, as a rule,
   the build ID.  */
static Dwfl_Error
check_unchanged (const struct file_image *image)
{
  struct stat st;
  if (image->path != NULL && stat (image->path, &st) == 0
      && same_inode (&st, &image->st))
    {
      if (!same_version (&st, &image->st)
	  || (image->build_id == NULL && !change_explained (&image->st, &st)))
	return DWFL_E_FILE_CHANGED;
      if (!image->recent
	  && nanoseconds (&st.st_ctim) == nanoseconds (&image->st.st_ctim))
	return DWFL_E_NOERROR;
    }
  if (image->copied_bytes == 0)
    return DWFL_E_NOERROR;

  char page[IMAGE_HEAD_SIZE];
  Dwfl_Error error
      = __libdwfl_copy_mapped (page, image->first_page, sizeof page);
  if (error == DWFL_E_NOERROR
      && !__libdwfl_image_starts_with (image, page, sizeof page))
    error = DWFL_E_FILE_CHANGED;
  return error;
}

Dwfl_Error internal_function
__libdwfl_image_read (struct file_image *image, void *buffer, GElf_Off offset,
		      size_t size)
{
  if (offset > image->size || size > image->size - offset)
    return DWFL_E_TRUNCATED;
  if (image->copied == NULL)
    {
      memcpy (buffer, image->bytes + offset, size);
      return DWFL_E_NOERROR;
    }

  if (image->changed)
    return DWFL_E_FILE_CHANGED;

  Dwfl_Error error
      = (__libdwfl_copy_mapped (buffer, image->bytes + offset, size)
	     ?: check_unchanged (image));
  if (error == DWFL_E_FILE_CHANGED)
    __atomic_store_n (&image->changed, true, __ATOMIC_RELAXED);
  return error;
}

#ifdef MREMAP_FIXED

static bool
is_copied (const struct file_image *image, size_t page)
{
  return (image->copied[page / 8] >> page % 8) & 1;
}

static Dwfl_Error
copy_pages (struct file_image *image, size_t first, size_t count)
{
  size_t offset = first * getpagesize ();
  size_t length = count * getpagesize ();
  if (length > image_allowance (image) - image->copied_bytes)
    return DWFL_E (ERRNO, EFBIG);

  void *copy = mmap (NULL, length, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (copy == MAP_FAILED)
    return DWFL_E_NOMEM;

  /* The move is atomic and changes no byte, so other threads that are reading
     the Elf do not notice it.  */
  Dwfl_Error error = __libdwfl_image_read (image, copy, offset,
					   MIN (length, image->size - offset));
  if (error == DWFL_E_NOERROR
      && mremap (copy, length, length, MREMAP_MAYMOVE | MREMAP_FIXED,
		 image->bytes + offset)
	     == MAP_FAILED)
    error = DWFL_E_NOMEM;
  if (error != DWFL_E_NOERROR)
    {
      munmap (copy, length);
      return error;
    }

  for (size_t page = first; page < first + count; page++)
    image->copied[page / 8] |= 1 << page % 8;
  image->copied_bytes += length;
  return DWFL_E_NOERROR;
}

#endif

Dwfl_Error internal_function
__libdwfl_image_copy_range (struct file_image *image, GElf_Off offset,
			    GElf_Xword size)
{
  if (image->copied == NULL || offset >= image->size || size == 0)
    return DWFL_E_NOERROR;

  Dwfl_Error error = DWFL_E_NOERROR;
#ifdef MREMAP_FIXED
  size_t page = offset / getpagesize ();
  size_t last
      = (offset + MIN (size, image->size - offset) - 1) / getpagesize ();
  while (error == DWFL_E_NOERROR && page <= last)
    {
      size_t count = 0;
      while (page + count <= last && !is_copied (image, page + count))
	count++;
      if (count > 0)
	error = copy_pages (image, page, count);
      page += count + 1;
    }
#endif
  return error;
}

/* Return what the copied section SHDR claims to hold, if it is compressed as
   .zdebug sections are, and otherwise 0.  */
static uint64_t
gnu_decompressed_size (const struct file_image *image, const GElf_Shdr *shdr)
{
  uint64_t size;
  if ((shdr->sh_flags & SHF_ALLOC) || shdr->sh_size < 4 + sizeof size
      || shdr->sh_offset > image->size - 4 - sizeof size
      || memcmp (image->bytes + shdr->sh_offset, "ZLIB", 4) != 0)
    return 0;
  memcpy (&size, image->bytes + shdr->sh_offset + 4, sizeof size);
  return be64toh (size);
}

Dwfl_Error internal_function
__libdwfl_image_copy_section (struct file_image *image, Elf_Scn *scn)
{
  GElf_Shdr shdr;
  if (gelf_getshdr (scn, &shdr) == NULL || shdr.sh_type == SHT_NOBITS)
    return DWFL_E_NOERROR;
  Dwfl_Error error
      = __libdwfl_image_copy_range (image, shdr.sh_offset, shdr.sh_size);
  if (error != DWFL_E_NOERROR)
    return error;

  GElf_Chdr chdr = { .ch_size = 0 };
  errno = 0;
  if (!(shdr.sh_flags & SHF_COMPRESSED))
    chdr.ch_size = gnu_decompressed_size (image, &shdr);
  else if (gelf_getchdr (scn, &chdr) == NULL)
    return transient_errno ();
  return (chdr.ch_size > image_allowance (image) ? DWFL_E (ERRNO, EFBIG)
						 : DWFL_E_NOERROR);
}

bool internal_function
__libdwfl_image_starts_with (const struct file_image *image, const void *bytes,
			     size_t size)
{
  if (size > image->size)
    return false;
  size_t from = MIN (size, image->shdrs_offset);
  size_t to = MIN (size, from + image->shdrs_size);
  return (
      memcmp (bytes, image->bytes, from) == 0
      && (from == to || memcmp (bytes + from, image->shdrs, to - from) == 0)
      && memcmp (bytes + to, image->bytes + to, size - to) == 0);
}
