/* Make and free a shared file and its parts.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/shared-file.h"

static bool
read_loads (struct dwfl_shared_file *file)
{
  Elf *elf = file->contents.image.elf;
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
      if (gelf_getphdr (elf, i, phdr) == NULL)
	continue;
      file->has_interpreter |= phdr->p_type == PT_INTERP;
      if (phdr->p_type != PT_LOAD)
	continue;
      if (file->nloads++ == 0)
	file->low = phdr->p_vaddr & -phdr->p_align;
      file->high = MAX (file->high, phdr->p_vaddr + phdr->p_memsz);
    }
  return true;
}

struct dwfl_shared_file *internal_function
__libdwfl_file_new (struct tracker_common *common, const char *name,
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
  pthread_mutex_init (&file->contents.lock, &recursive);
  pthread_mutexattr_destroy (&recursive);

  file->common = common;
  file->id = tracker_new_id (common);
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

  file->contents.image = *image;
  file->entry.ctime = image->recent ? 0 : nanoseconds (&image->st.st_ctim);
  file->build_id = image->build_id;
  file->build_id_len = image->build_id_len;
  if (read_loads (file))
    return file;
  __libdwfl_file_free (file);
  return NULL;
}

void *internal_function
__libdwfl_file_part (struct dwfl_shared_file *file,
		     const struct file_part_kind *kind)
{
  void *data = shared_file_find_part (file, kind);
  if (data != NULL)
    return data;

  shared_file_lock (file);
  struct file_part *part;
  if ((data = shared_file_find_part (file, kind)) == NULL
      && (part = calloc (1, sizeof *part + kind->size)) != NULL)
    {
      part->next = file->contents.parts;
      part->kind = kind;
      data = part->data;
      file->contents.part_bytes += kind->size;
      __atomic_store_n (&file->contents.parts, part, __ATOMIC_RELEASE);
    }
  shared_file_unlock (file);
  return data;
}

void internal_function
__libdwfl_file_free (struct dwfl_shared_file *file)
{
  for (struct file_part *part = file->contents.parts, *next; part != NULL;
       part = next)
    {
      next = part->next;
      if (part->kind->destroy != NULL)
	part->kind->destroy (part->data);
      free (part);
    }

  __libdwfl_image_close (&file->contents.image);
  pthread_mutex_destroy (&file->contents.lock);
  free (file->loads);
  free (file);
}

size_t internal_function
__libdwfl_file_bytes (const struct dwfl_shared_file *file)
{
  const struct file_contents *contents = &file->contents;
  size_t bytes
      = sizeof *file + contents->image.copied_bytes + contents->part_bytes;
  for (struct file_part *part = contents->parts; part != NULL;
       part = part->next)
    if (part->kind->held_bytes != NULL)
      bytes += part->kind->held_bytes (part->data);
  return bytes;
}
