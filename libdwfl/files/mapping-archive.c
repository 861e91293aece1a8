/* Find a library that is mapped from inside another file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <inttypes.h>
#include <system.h>
#include "files/mapping-archive.h"
#include "files/open-regular.h"

/* To be mapped, a member has to be stored as it is, from the start of a page.
   So it can be found by its own header, whatever the archive's format.  */
#define PAGE 4096
/* How far into a library its code may start.  */
#define MAX_CODE_OFFSET (256 << 20)

/* In a zip file, a member follows a header, its name and some padding.  The
   header ends with the 16-bit lengths of those two.  */
#define ZIP_MAGIC "PK\3\4"
#define ZIP_HEADER_SIZE 30
#define ZIP_REACH (ZIP_HEADER_SIZE + 2 * UINT16_MAX)

struct member
{
  GElf_Off start;
  GElf_Xword size;
};

static bool
has_magic (int fd, GElf_Off offset, const char magic[4])
{
  char bytes[4];
  return (pread_retry (fd, bytes, sizeof bytes, offset) == sizeof bytes
	  && memcmp (bytes, magic, sizeof bytes) == 0);
}

/* Whether the ELF file at MEMBER's start has code in the page at OFFSET of FD.
   Sets MEMBER's size.  */
static bool
has_code_at (int fd, struct member *member, GElf_Off offset)
{
  uint64_t head[PAGE / sizeof (uint64_t)] = { 0 };
  if (pread_retry (fd, head, sizeof head, member->start) <= 0)
    return false;
  Elf *elf = elf_memory ((char *) head, sizeof head);
  GElf_Ehdr ehdr;
  GElf_Phdr phdr;
  bool found = false;
  offset -= member->start;
  if (gelf_getehdr (elf, &ehdr) != NULL)
    {
      member->size = ehdr.e_shoff + (size_t) ehdr.e_shnum * ehdr.e_shentsize;
      for (int i = 0; gelf_getphdr (elf, i, &phdr) != NULL; i++)
	{
	  GElf_Off end = phdr.p_offset + phdr.p_filesz;
	  member->size = MAX (member->size, end);
	  found |= (phdr.p_type == PT_LOAD && (phdr.p_flags & PF_X)
		    && phdr.p_offset < offset + PAGE && offset < end);
	}
    }
  elf_end (elf);
  return found;
}

static bool
find_member (int fd, GElf_Off offset, struct member *member)
{
  for (member->start = offset & -(GElf_Off) PAGE;
       member->start > 0 && offset - member->start < MAX_CODE_OFFSET;
       member->start -= PAGE)
    if (has_magic (fd, member->start, ELFMAG)
	&& has_code_at (fd, member, offset))
      return true;
  return false;
}

/* Set FULL to "NAME!/MEMBER", as Android calls the member at START of a zip
   file, or else to "NAME@START".  Returns false for lack of memory.  */
static bool
name_member (char full[SHARED_PATH_MAX], const char *name, int fd,
	     GElf_Off start)
{
  size_t size = MIN (start, ZIP_REACH);
  unsigned char *before = malloc (size);
  if (before == NULL)
    return false;
  snprintf (full, SHARED_PATH_MAX, "%s@%#" PRIx64, name, start);
  if (pread_retry (fd, before, size, start - size) == (ssize_t) size)
    for (size_t back = ZIP_HEADER_SIZE; back <= size; back++)
      {
	const unsigned char *end = before + size - back + ZIP_HEADER_SIZE;
	size_t length = end[-4] | end[-3] << 8;
	size_t padding = end[-2] | end[-1] << 8;
	if (ZIP_HEADER_SIZE + length + padding == back
	    && memcmp (end - ZIP_HEADER_SIZE, ZIP_MAGIC, 4) == 0)
	  {
	    snprintf (full, SHARED_PATH_MAX, "%s!/%.*s", name, (int) length,
		      end);
	    break;
	  }
      }
  free (before);
  return true;
}

struct version
{
  struct stat st;
  GElf_Off start;
};

static bool
match_member (struct dwfl_shared_file *file, const void *arg)
{
  const struct version *version = arg;
  const struct file_image *image = &file->contents.image;
  return (shared_file_usable (file) && image->start == version->start
	  && same_version (&image->st, &version->st)
	  && file->entry.ctime == nanoseconds (&version->st.st_ctim));
}

Dwfl_Error internal_function
__libdwfl_archive_member (struct elftab *elftab, const char *name, int fd,
			  const Dwfl_Mapping *mapping,
			  struct dwfl_shared_file **filep)
{
  /* Do not search a database, or the memory of a JIT compiler.  */
  bool loaded = ((mapping->flags & (DWFL_MAPPING_EXEC | DWFL_MAPPING_SHARED))
		 == DWFL_MAPPING_EXEC);
  struct member member;
  struct version version;
  if (mapping->offset == 0 || !(loaded || has_magic (fd, 0, ZIP_MAGIC))
      || fstat (fd, &version.st) != 0
      || !find_member (fd, mapping->offset, &member))
    return DWFL_E_BADELF;

  char full[SHARED_PATH_MAX];
  if (!name_member (full, name, fd, member.start))
    return DWFL_E_NOMEM;
  version.start = member.start;
  *filep = __libdwfl_elftab_find (elftab, full, match_member, &version);
  if (*filep != NULL)
    return DWFL_E_NOERROR;

  struct file_image image;
  Dwfl_Error error = __libdwfl_image_from_range (&image, fd, &version.st,
						 member.start, member.size);
  if (error != DWFL_E_NOERROR)
    return error;
  *filep = __libdwfl_elftab_add (
      elftab, __libdwfl_file_new (elftab->common, full, &image, NULL, 0),
      match_member, &version);
  return *filep != NULL ? DWFL_E_NOERROR : DWFL_E_NOMEM;
}
