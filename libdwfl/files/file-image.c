/* Open an ELF file as an image.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <sys/mman.h>
#include <system.h>
#include "files/file-image.h"
#include "files/open-regular.h"

/* Up to this size, reading a file costs less than mapping it.  Where pages
   cannot be replaced in one step, every file is read.  */
#ifdef MREMAP_FIXED
# define SMALL_FILE (128 << 10)
#else
# define SMALL_FILE INT32_MAX
#endif

#define MAX_FILE_SIZE (UINT64_C (64) << 30)

/* libelf allocates for each header that a file claims to have.  */
#define MAX_HEADERS (1 << 18)

/* Larger notes are not searched for a build ID.  */
#define MAX_NOTES_SIZE (1 << 20)

static Dwfl_Error
read_whole (struct file_image *image, int fd)
{
  image->bytes = malloc (image->size);
  if (image->bytes == NULL)
    return DWFL_E_NOMEM;
  image->copied_bytes = image->size;
  if (pread_retry (fd, image->bytes, image->size, 0) != (ssize_t) image->size)
    return DWFL_E_TRUNCATED;
  return DWFL_E_NOERROR;
}

static Dwfl_Error
map_whole (struct file_image *image, int fd)
{
  size_t page = getpagesize ();
  image->copied = calloc (image->size / page / 8 + 1, 1);
  if (image->copied == NULL)
    return DWFL_E_NOMEM;

  /* libelf writes only to section headers, which will be copied.  */
  size_t length = (image->size + page - 1) & -page;
  char *bytes = mmap (NULL, length + page, PROT_READ, MAP_PRIVATE, fd, 0);
  if (bytes == MAP_FAILED)
    return DWFL_E (ERRNO, errno);
  image->bytes = bytes;

  /* Alone, this page would go in some gap, perhaps beside the same file as a
     library of ours, and dwfl_linux_proc_report would join the two.  */
  image->first_page = bytes + length;
  if (mmap (image->first_page, page, PROT_READ, MAP_PRIVATE | MAP_FIXED, fd, 0)
      == MAP_FAILED)
    return DWFL_E (ERRNO, errno);
  return __libdwfl_image_copy_range (image, 0, 1);
}

/* Read the field of SIZE bytes at OFFSET, which is copied.  */
static uint64_t
field (const struct file_image *image, GElf_Off offset, size_t size)
{
  const unsigned char *p = (unsigned char *) image->bytes + offset;
  bool big_endian = image->bytes[EI_DATA] == ELFDATA2MSB;
  uint64_t value = 0;
  for (size_t i = 0; i < size; i++)
    value = value << 8 | p[big_endian ? i : size - 1 - i];
  return value;
}

/* Read MEMBER of the Elf32_TYPE or Elf64_TYPE at OFFSET.  */
#define MEMBER(image, offset, type, member)                                   \
 ((image)->bytes[EI_CLASS] == ELFCLASS32                                      \
      ? field (image, (offset) + offsetof (Elf32_##type, member),             \
	       sizeof ((Elf32_##type *) 0)->member)                           \
      : field (image, (offset) + offsetof (Elf64_##type, member),             \
	       sizeof ((Elf64_##type *) 0)->member))

/* Copy in the section headers, which elf_memory is about to read.  */
static Dwfl_Error
copy_section_headers (struct file_image *image)
{
  GElf_Off offset = MEMBER (image, 0, Ehdr, e_shoff);
  GElf_Xword count = MEMBER (image, 0, Ehdr, e_shnum);
  size_t entry_size
      = (image->bytes[EI_CLASS] == ELFCLASS32 ? sizeof (Elf32_Shdr)
					      : sizeof (Elf64_Shdr));
  if (offset > image->size - entry_size || (offset == 0 && count == 0))
    return DWFL_E_NOERROR;

  /* A count that does not fit in the ELF header is in the first section
     header.  */
  Dwfl_Error error = __libdwfl_image_copy_range (image, offset, entry_size);
  if (error != DWFL_E_NOERROR)
    return error;
  count = count ?: MEMBER (image, offset, Shdr, sh_size) ?: 1;
  if (count > MAX_HEADERS)
    return DWFL_E (ERRNO, EFBIG);
  size_t size = MIN (image->size - offset, count * entry_size);
  error = __libdwfl_image_copy_range (image, offset, size);
  if (error != DWFL_E_NOERROR)
    return error;

  image->shdrs = malloc (size);
  if (image->shdrs == NULL)
    return DWFL_E_NOMEM;
  memcpy (image->shdrs, image->bytes + offset, size);
  image->shdrs_offset = offset;
  image->shdrs_size = size;
  return DWFL_E_NOERROR;
}

/* Look for the build ID among the notes at OFFSET.  */
static Dwfl_Error
scan_notes (struct file_image *image, GElf_Off offset, GElf_Xword size,
	    GElf_Xword align)
{
  if (image->build_id != NULL || offset > image->size
      || size > MIN (image->size - offset, MAX_NOTES_SIZE))
    return DWFL_E_NOERROR;
  Dwfl_Error error = __libdwfl_image_copy_range (image, offset, size);
  if (error != DWFL_E_NOERROR)
    return error;

  const unsigned char *notes = (unsigned char *) image->bytes + offset;
  align = align == 8 ? 8 : 4;
  for (GElf_Xword at = 0; at + sizeof (GElf_Nhdr) <= size;)
    {
      GElf_Xword namesz = MEMBER (image, offset + at, Nhdr, n_namesz);
      GElf_Xword descsz = MEMBER (image, offset + at, Nhdr, n_descsz);
      GElf_Word type = MEMBER (image, offset + at, Nhdr, n_type);
      GElf_Xword name = at + sizeof (GElf_Nhdr);
      GElf_Xword desc = (name + namesz + align - 1) & -align;
      if (desc + descsz > size)
	break;
      if (type == NT_GNU_BUILD_ID && namesz == sizeof "GNU" && descsz > 0
	  && memcmp (notes + name, "GNU", sizeof "GNU") == 0)
	{
	  image->build_id = notes + desc;
	  image->build_id_len = descsz;
	  break;
	}
      at = (desc + descsz + align - 1) & -align;
    }
  return DWFL_E_NOERROR;
}

/* Copy in the program headers, the section names and the notes.  */
static Dwfl_Error
copy_tables (struct file_image *image)
{
  Elf *elf = image->elf;
  GElf_Ehdr ehdr;
  size_t phnum, shstrndx;
  if (gelf_getehdr (elf, &ehdr) == NULL || elf_getphdrnum (elf, &phnum) != 0)
    return DWFL_E_BADELF;
  if (phnum > MAX_HEADERS)
    return DWFL_E (ERRNO, EFBIG);

  /* Once libelf has the headers, no later call for one can lack memory.  */
  GElf_Phdr phdr;
  Dwfl_Error error = __libdwfl_image_copy_range (image, ehdr.e_phoff,
						 phnum * sizeof (Elf64_Phdr));
  errno = 0;
  if (error == DWFL_E_NOERROR && gelf_getphdr (elf, 0, &phdr) == NULL)
    error = transient_errno ();
  GElf_Shdr shdr;
  if (error == DWFL_E_NOERROR
      && gelf_getshdr (elf_getscn (elf, 0), &shdr) == NULL)
    error = transient_errno ();
  if (error == DWFL_E_NOERROR && elf_getshdrstrndx (elf, &shstrndx) == 0)
    error = __libdwfl_image_copy_section (image, elf_getscn (elf, shstrndx));

  /* Sections come first, as a debug file's segments may point anywhere.  */
  for (Elf_Scn *scn = NULL;
       error == DWFL_E_NOERROR && (scn = elf_nextscn (elf, scn)) != NULL;)
    if (gelf_getshdr (scn, &shdr) != NULL && shdr.sh_type == SHT_NOTE)
      error = scan_notes (image, shdr.sh_offset, shdr.sh_size,
			  shdr.sh_addralign);

  for (size_t i = 0; error == DWFL_E_NOERROR && i < phnum; i++)
    if (gelf_getphdr (elf, i, &phdr) != NULL && phdr.p_type == PT_NOTE)
      error = scan_notes (image, phdr.p_offset, phdr.p_filesz, phdr.p_align);
  return error;
}

static Dwfl_Error
begin_elf (struct file_image *image)
{
  if (image->size < sizeof (Elf64_Ehdr)
      || memcmp (image->bytes, ELFMAG, SELFMAG) != 0)
    return DWFL_E_BADELF;
  Dwfl_Error error = copy_section_headers (image);
  if (error != DWFL_E_NOERROR)
    return error;

  image->elf = elf_memory (image->bytes, image->size);
  if (image->elf == NULL)
    return elf_errno () == ELF_E_NOMEM ? DWFL_E_NOMEM : DWFL_E_BADELF;
  image->elf->flags |= image->copied != NULL ? ELF_F_MMAPPED : ELF_F_MALLOCED;
  return copy_tables (image);
}

static Dwfl_Error
open_image (struct file_image *image, int fd, const char *path)
{
  char magic[SELFMAG];
  if (fstat (fd, &image->st) != 0)
    return DWFL_E (ERRNO, errno);
  image->size = image->st.st_size;
  image->recent = changed_lately (&image->st);
  if (!S_ISREG (image->st.st_mode)
      || (uint64_t) image->st.st_size > MIN (MAX_FILE_SIZE, SIZE_MAX)
      || pread_retry (fd, magic, SELFMAG, 0) != SELFMAG
      || memcmp (magic, ELFMAG, SELFMAG) != 0)
    return DWFL_E_BADELF;

  Dwfl_Error error = (image->size <= SMALL_FILE ? read_whole (image, fd)
						: map_whole (image, fd));
  if (error == DWFL_E_NOERROR)
    error = begin_elf (image);
  if (error != DWFL_E_NOERROR)
    return error;

  struct stat after;
  if (fstat (fd, &after) != 0 || !same_version (&after, &image->st))
    return DWFL_E_FILE_CHANGED;
  if (path != NULL && (image->path = strdup (path)) == NULL)
    return DWFL_E_NOMEM;
  return DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_image_open (struct file_image *image, int fd, const char *path)
{
  *image = (struct file_image){ 0 };
  Dwfl_Error error = open_image (image, fd, path);
  if (error != DWFL_E_NOERROR)
    __libdwfl_image_close (image);
  return error;
}

/* Make IMAGE from the malloc'd BYTES, which it takes over.  */
static Dwfl_Error
adopt (struct file_image *image, char *bytes, size_t size)
{
  *image = (struct file_image){ .size = size, .copied_bytes = size };
  image->bytes = bytes;
  Dwfl_Error error = begin_elf (image);
  if (error != DWFL_E_NOERROR)
    __libdwfl_image_close (image);
  return error;
}

Dwfl_Error internal_function
__libdwfl_image_from_memory (struct file_image *image, const void *bytes,
			     size_t size)
{
  if (size < sizeof (Elf64_Ehdr))
    return DWFL_E_BADELF;
  char *copy = malloc (size);
  if (copy == NULL)
    return DWFL_E_NOMEM;
  return adopt (image, memcpy (copy, bytes, size), size);
}

Dwfl_Error internal_function
__libdwfl_image_from_range (struct file_image *image, int fd,
			    const struct stat *st, GElf_Off start,
			    GElf_Xword size)
{
  if (size < sizeof (Elf64_Ehdr) || size > (GElf_Xword) st->st_size
      || size > MIN (file_allowance (st), IMAGE_MAX_BYTES))
    return DWFL_E_BADELF;
  char *bytes = malloc (size);
  if (bytes == NULL)
    return DWFL_E_NOMEM;
  struct stat after;
  if (pread_retry (fd, bytes, size, start) != (ssize_t) size
      || fstat (fd, &after) != 0 || !same_version (&after, st))
    {
      free (bytes);
      return DWFL_E_FILE_CHANGED;
    }

  Dwfl_Error error = adopt (image, bytes, size);
  image->st = *st;
  image->start = start;
  image->recent = changed_lately (st);
  return error;
}

Dwfl_Error internal_function
__libdwfl_image_clone (struct file_image *image, struct file_image *from)
{
  /* Mapping it again is cheaper, if its path still leads to it.  But what
     is copied whole is wanted so.  */
  struct stat st;
  int fd = -1;
  if (from->copied_bytes < from->size && from->path != NULL)
    fd = __libdwfl_open_regular (NULL, from->path, &st);
  if (fd >= 0)
    {
      bool opened
	  = (same_version (&st, &from->st)
	     && __libdwfl_image_is_current (from, fd, &st)
	     && __libdwfl_image_open (image, fd, NULL) == DWFL_E_NOERROR);
      close (fd);
      if (opened)
	return DWFL_E_NOERROR;
    }

  if (from->copied != NULL && from->size > image_allowance (from))
    return DWFL_E (ERRNO, EFBIG);
  char *copy = malloc (from->size);
  if (copy == NULL)
    return DWFL_E_NOMEM;
  Dwfl_Error error = __libdwfl_image_read (from, copy, 0, from->size);
  if (error != DWFL_E_NOERROR)
    {
      free (copy);
      return error;
    }
  if (from->shdrs != NULL)
    memcpy (copy + from->shdrs_offset, from->shdrs, from->shdrs_size);
  return adopt (image, copy, from->size);
}

void internal_function
__libdwfl_image_close (struct file_image *image)
{
  if (image->elf != NULL)
    elf_end (image->elf);
  else if (image->copied == NULL)
    free (image->bytes);
  else if (image->bytes != NULL)
    munmap (image->bytes, image->size);

  if (image->first_page != NULL)
    munmap (image->first_page, getpagesize ());
  free (image->shdrs);
  free (image->copied);
  free (image->path);
  *image = (struct file_image){ 0 };
}

Elf_Scn *internal_function
__libdwfl_image_section (const struct file_image *image, const char *name,
			 GElf_Shdr *shdr)
{
  size_t shstrndx;
  if (elf_getshdrstrndx (image->elf, &shstrndx) != 0)
    return NULL;

  for (Elf_Scn *scn = NULL; (scn = elf_nextscn (image->elf, scn)) != NULL;)
    if (gelf_getshdr (scn, shdr) != NULL && shdr->sh_type != SHT_NOBITS
	&& shdr->sh_size != 0)
      {
	const char *found = elf_strptr (image->elf, shstrndx, shdr->sh_name);
	if (found != NULL && strcmp (found, name) == 0)
	  return scn;
      }
  return NULL;
}
