/* Make and free a shared file, and give out its Elf.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "shared-file.h"

static bool
read_loads (struct dwfl_shared_file *file)
{
  Elf *elf = file->image.elf;
  size_t phnum;
  if (gelf_getehdr (elf, &file->ehdr) == NULL
      || elf_getphdrnum (elf, &phnum) != 0)
    phnum = 0;

  file->loads = calloc (phnum + 1, sizeof *file->loads);
  if (file->loads == NULL)
    return false;
  for (size_t i = 0; i < phnum; i++)
    {
      GElf_Phdr *phdr = &file->loads[file->nloads];
      if (gelf_getphdr (elf, i, phdr) == NULL || phdr->p_type != PT_LOAD)
	continue;
      if (file->nloads++ == 0)
	file->low = phdr->p_vaddr & -phdr->p_align;
      file->high = MAX (file->high, phdr->p_vaddr + phdr->p_memsz);
    }
  return true;
}

struct dwfl_shared_file *internal_function
__libdwfl_file_new (Dwfl_Process_Tracker *tracker, const char *name,
		    struct file_image *image, const unsigned char *build_id,
		    size_t build_id_len)
{
  size_t name_size = strlen (name) + 1;
  struct dwfl_shared_file *file
      = calloc (1, sizeof *file + name_size + build_id_len);
  if (file == NULL)
    {
      if (image != NULL)
	__libdwfl_image_close (image);
      return NULL;
    }

  pthread_mutexattr_t recursive;
  pthread_mutexattr_init (&recursive);
  pthread_mutexattr_settype (&recursive, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init (&file->lock, &recursive);
  pthread_mutexattr_destroy (&recursive);

  file->tracker = tracker;
  file->id = tracker_new_id (tracker);
  file->name = memcpy (file + 1, name, name_size);
  file->missing = image == NULL;
  if (file->missing)
    {
      if (build_id_len > 0)
	file->build_id
	    = memcpy (file->name + name_size, build_id, build_id_len);
      file->build_id_len = build_id_len;
      return file;
    }

  file->image = *image;
  file->ctime = image->recent ? 0 : nanoseconds (&image->st.st_ctim);
  file->build_id = image->build_id;
  file->build_id_len = image->build_id_len;
  if (read_loads (file))
    return file;
  __libdwfl_file_free (file);
  return NULL;
}

void
__libdwfl_file_free (void *arg)
{
  struct dwfl_shared_file *file = arg;
  for (struct file_part *part = file->parts, *next; part != NULL; part = next)
    {
      next = part->next;
      part->destroy (part);
    }
  elf_end (file->common_elf);
  __libdwfl_image_close (&file->debug);
  __libdwfl_image_close (&file->image);
  pthread_mutex_destroy (&file->lock);
  free (file->loads);
  free (file);
}

Dwfl_Error internal_function
__libdwfl_file_check_elf (const struct dwfl_shared_file *file, Elf *elf)
{
  size_t size;
  errno = 0;
  const char *bytes = elf_rawfile (elf, &size);
  if (bytes == NULL || size != file->image.size)
    return transient_errno () ?: DWFL_E_FILE_CHANGED;

  char head[IMAGE_HEAD_SIZE];
  size = MIN (size, sizeof head);
  Dwfl_Error error = __libdwfl_copy_mapped (head, bytes, size);
  if (error == DWFL_E_NOERROR
      && !__libdwfl_image_starts_with (&file->image, head, size))
    error = DWFL_E_FILE_CHANGED;
  return error;
}

/* Whether elf_getdata can use RAW in place.  To copy it, it would touch bytes
   that are not pinned.  */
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
  pthread_mutex_lock (&file->lock);
  if (file->common_elf == NULL && !file->cannot_share)
    {
      errno = 0;
      if (settle (elf))
	{
	  /* It is also read under the elftab's lock, only to compare it.  */
	  __atomic_store_n (&file->common_elf, elf_begin (-1, ELF_C_READ, elf),
			    __ATOMIC_RELAXED);
	}
      else
	file->cannot_share = transient_errno () == DWFL_E_NOERROR;
    }
  pthread_mutex_unlock (&file->lock);
}

static Dwfl_Error
private_elf (struct dwfl_shared_file *file, Elf **elfp)
{
  struct file_image own;
  Dwfl_Error error = __libdwfl_image_clone (&own, &file->image);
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
  pthread_mutex_lock (&file->lock);
  __libdwfl_file_offer_elf (file, file->image.elf);

  /* A caller's Elf is not pinned, and libdwfl is about to read its headers. */
  if (file->common_elf == file->image.elf
      || (file->common_elf != NULL
	  && (__libdwfl_file_check_elf (file, file->common_elf)
	      == DWFL_E_NOERROR)))
    *elfp = elf_begin (-1, ELF_C_READ, file->common_elf);
  else
    error = private_elf (file, elfp);
  pthread_mutex_unlock (&file->lock);
  return error;
}
