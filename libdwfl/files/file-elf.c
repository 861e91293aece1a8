/* Give modules an Elf for a shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/file-elf.h"

struct common_elf
{
  Elf *elf; /* What modules are given, once nothing more changes in it.  */
  bool cannot_share;
};

static void
destroy (void *part)
{
  elf_end (((struct common_elf *) part)->elf);
}

static const struct file_part_kind common_elf_kind
    = { .size = sizeof (struct common_elf), .destroy = destroy };

Dwfl_Error internal_function
__libdwfl_file_check_elf (const struct dwfl_shared_file *file, Elf *elf)
{
  size_t size;
  errno = 0;
  const char *bytes = elf_rawfile (elf, &size);
  if (bytes == NULL || size != file->contents.image.size)
    return transient_errno () ?: DWFL_E_FILE_CHANGED;

  char head[IMAGE_HEAD_SIZE];
  size = MIN (size, sizeof head);
  Dwfl_Error error = __libdwfl_copy_mapped (head, bytes, size);
  if (error == DWFL_E_NOERROR
      && !__libdwfl_image_starts_with (&file->contents.image, head, size))
    error = DWFL_E_FILE_CHANGED;
  return error;
}

/* Whether elf_getdata can use RAW in place.  To copy it, it would touch bytes
   that are not copied.  */
static bool
aligned (Elf *elf, const Elf_Data *raw)
{
  size_t align = gelf_getclass (elf) == ELFCLASS32 ? 4 : 8;
  if (raw->d_type == ELF_T_NHDR || raw->d_type == ELF_T_VDEF
      || raw->d_type == ELF_T_VNEED)
    align = 4;
  align = MIN (align, gelf_fsize (elf, raw->d_type, 1, EV_CURRENT));
  return align <= 1 || (uintptr_t) raw->d_buf % align == 0;
}

static bool
compressed (Elf *elf, const GElf_Shdr *shdr, size_t shstrndx)
{
  return ((shdr->sh_flags & SHF_COMPRESSED) != 0
	  || startswith (elf_strptr (elf, shstrndx, shdr->sh_name) ?: "",
			 ".zdebug"));
}

/* libelf sets up a section's data at first use, without a lock.  Do that for
   every section now, so that threads can read ELF side by side.  Return false
   if they never can.  */
static bool
settle (Elf *elf)
{
  GElf_Ehdr ehdr;
  GElf_Phdr phdr;
  size_t shstrndx;
  if (gelf_getehdr (elf, &ehdr) == NULL || ehdr.e_type == ET_REL
      || ehdr.e_ident[EI_DATA] != HOST_ELFDATA
      || gelf_getphdr (elf, 0, &phdr) == NULL
      || elf_getshdrstrndx (elf, &shstrndx) != 0 || shstrndx == SHN_UNDEF)
    return false;

  bool eh_frame = false, symbols = false;
  for (Elf_Scn *scn = NULL; (scn = elf_nextscn (elf, scn)) != NULL;)
    {
      GElf_Shdr shdr;
      Elf_Data *raw = elf_rawdata (scn, NULL);
      if (raw == NULL || gelf_getshdr (scn, &shdr) == NULL
	  || compressed (elf, &shdr, shstrndx) || !aligned (elf, raw)
	  || elf_getdata (scn, NULL) == NULL)
	return false;
      eh_frame |= strcmp (elf_strptr (elf, shstrndx, shdr.sh_name) ?: "",
			  ".eh_frame")
		  == 0;
      symbols |= shdr.sh_type == SHT_DYNSYM && shdr.sh_entsize != 0;
    }

  /* What has no section is read by its segment, and that changes a tree.  */
  for (int i = 0; gelf_getphdr (elf, i, &phdr) != NULL; i++)
    if ((phdr.p_type == PT_GNU_EH_FRAME && !eh_frame)
	|| (phdr.p_type == PT_DYNAMIC && !symbols))
      return false;
  return true;
}

void internal_function
__libdwfl_file_offer_elf (struct dwfl_shared_file *file, Elf *elf)
{
  shared_file_lock (file);
  struct common_elf *common = __libdwfl_file_part (file, &common_elf_kind);
  if (common != NULL && common->elf == NULL && !common->cannot_share)
    {
      errno = 0;
      if (settle (elf))
	__atomic_store_n (&common->elf, elf_begin (-1, ELF_C_READ, elf),
			  __ATOMIC_RELAXED);
      else
	common->cannot_share = transient_errno () == DWFL_E_NOERROR;
    }
  shared_file_unlock (file);
}

/* Return the Elf that FILE's modules share, or NULL.  Without the lock, it is
   good only to compare.  */
static Elf *
shared_elf (const struct dwfl_shared_file *file)
{
  struct common_elf *common = shared_file_find_part (file, &common_elf_kind);
  return common != NULL ? __atomic_load_n (&common->elf, __ATOMIC_RELAXED)
			: NULL;
}

bool internal_function
__libdwfl_file_shares_elf (const struct dwfl_shared_file *file, const Elf *elf)
{
  return shared_elf (file) == elf;
}

static Dwfl_Error
private_elf (struct dwfl_shared_file *file, Elf **elfp)
{
  struct file_image own;
  Dwfl_Error error = __libdwfl_image_clone (&own, &file->contents.image);
  if (error != DWFL_E_NOERROR)
    return error;
  *elfp = elf_begin (-1, ELF_C_READ, own.elf);
  __libdwfl_image_close (&own);
  return DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_file_getelf (struct dwfl_shared_file *file, Elf **elfp)
{
  Dwfl_Error error = DWFL_E_NOERROR;
  shared_file_lock (file);
  __libdwfl_file_offer_elf (file, file->contents.image.elf);

  Elf *elf = shared_elf (file);
  /* A caller's Elf is not copied, and libdwfl is about to read its headers. */
  if (elf == file->contents.image.elf
      || (elf != NULL
	  && (__libdwfl_file_check_elf (file, elf) == DWFL_E_NOERROR)))
    *elfp = elf_begin (-1, ELF_C_READ, elf);
  else
    error = private_elf (file, elfp);
  shared_file_unlock (file);
  return error;
}
