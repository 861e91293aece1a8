/* The ELF files that a recording maps.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <libeu.h>
#include <system.h>
#include "recording.h"

/* Return the path of a copy of the vDSO.  */
static const char *
vdso_path (void)
{
  const Elf64_Ehdr *vdso = (const Elf64_Ehdr *) getauxval (AT_SYSINFO_EHDR);
  int fd = memfd_create ("vdso", 0);
  if (fd < 0
      || write (fd, vdso, vdso->e_shoff + vdso->e_shnum * vdso->e_shentsize)
	     < 0)
    error_exit (errno, "cannot copy the vDSO");
  return xasprintf ("/proc/self/fd/%d", fd);
}

static void
read_segments (struct file *file)
{
  GElf_Phdr phdr;
  file->low = UINT64_MAX;
  for (int i = 0; gelf_getphdr (file->elf, i, &phdr) != NULL; i++)
    if (phdr.p_type == PT_LOAD)
      {
	file->low = MIN (file->low, phdr.p_vaddr & -phdr.p_align);
	file->high = MAX (file->high, phdr.p_vaddr + phdr.p_memsz);
	if (phdr.p_flags & PF_X)
	  file->text_shift = phdr.p_vaddr - phdr.p_offset;
      }
}

static struct section
find_section (Elf *elf, const GElf_Ehdr *ehdr, const char *name)
{
  const unsigned char *image = (unsigned char *) elf_rawfile (elf, NULL);
  GElf_Shdr shdr;
  for (Elf_Scn *scn = NULL; (scn = elf_nextscn (elf, scn)) != NULL;)
    if (gelf_getshdr (scn, &shdr) != NULL
	&& strcmp (elf_strptr (elf, ehdr->e_shstrndx, shdr.sh_name) ?: "",
		   name)
	       == 0)
      return (struct section){ image + shdr.sh_offset, shdr.sh_addr,
			       shdr.sh_size };
  return (struct section){ image, 0, 0 };
}

const struct file *
file_get (const char *name)
{
  static struct file *files;
  /* There is none to copy under valgrind.  */
  bool vdso = strcmp (name, "[vdso]") == 0 && getauxval (AT_SYSINFO_EHDR) != 0;
  if (!vdso && (name[0] != '/' || name[1] == '/'))
    return NULL;
  for (const struct file *file = files; file != NULL; file = file->next)
    if (strcmp (file->name, name) == 0)
      return file;

  struct file *file = xcalloc (1, sizeof *file);
  file->name = xstrdup (name);
  file->path = vdso ? vdso_path () : file->name;
  int fd = open (file->path, O_RDONLY);
  elf_version (EV_CURRENT);
  file->elf = elf_begin (fd, ELF_C_READ_MMAP, NULL);
  GElf_Ehdr ehdr;
  if (gelf_getehdr (file->elf, &ehdr) == NULL)
    error_exit (0, "%s is gone; record again", name);
  close (fd);

  file->entry = ehdr.e_entry;
  read_segments (file);
  file->eh_frame = find_section (file->elf, &ehdr, ".eh_frame");
  file->eh_frame_hdr = find_section (file->elf, &ehdr, ".eh_frame_hdr");
  file->next = files;
  return files = file;
}
