/* Find the vDSO of a process, which has no file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <fcntl.h>
#include <system.h>
#ifdef __linux__
# include <link.h>
# include <sys/auxv.h>
#endif
#include "files/proc-paths.h"
#include "files/vdso.h"

#define MAX_VDSO_SIZE (1 << 20)

/* A file has this part if it is the vDSO of our own process.  */
static const struct file_part_kind running_kind = { .size = 0 };

static bool
match_class (struct dwfl_shared_file *file, const void *elfclass)
{
  return (shared_file_find_part (file, &running_kind) != NULL
	  && file->ehdr.e_ident[EI_CLASS] == *(const int *) elfclass);
}

static Dwfl_Error
our_vdso (struct elftab *elftab, int elfclass, struct dwfl_shared_file **filep)
{
#ifdef __linux__
  const ElfW (Ehdr) *ehdr = (void *) getauxval (AT_SYSINFO_EHDR);
  if (ehdr != NULL && ehdr->e_ident[EI_CLASS] == elfclass)
    {
      size_t size = ehdr->e_shoff + (size_t) ehdr->e_shnum * ehdr->e_shentsize;
      return __libdwfl_elftab_memory (elftab, VDSO_NAME, ehdr, size, filep);
    }
#endif
  return DWFL_E (ERRNO, ENOENT);
}

static Dwfl_Error
their_vdso (struct elftab *elftab, pid_t pid, GElf_Addr start, size_t size,
	    struct dwfl_shared_file **filep)
{
  char path[PROC_ROOT_SIZE];
  snprintf (path, sizeof path, "/proc/%d/mem", (int) pid);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return DWFL_E (ERRNO, errno);

  Dwfl_Error error = DWFL_E_PROCESS_MEMORY_READ;
  void *bytes = malloc (size);
  if (bytes == NULL)
    error = DWFL_E_NOMEM;
  else if (pread_retry (fd, bytes, size, start) == (ssize_t) size)
    error = __libdwfl_elftab_memory (elftab, VDSO_NAME, bytes, size, filep);
  free (bytes);
  close (fd);
  return error;
}

Dwfl_Error internal_function
__libdwfl_vdso (struct elftab *elftab, pid_t pid, GElf_Addr start,
		GElf_Addr end, struct dwfl_shared_file **filep)
{

  if (tracker_flag (elftab->common, DWFL_TRACKER_OTHER_KERNEL) || end <= start
      || end - start > MAX_VDSO_SIZE)
    return DWFL_E (ERRNO, ENOENT);

  /* The kernel has one for each word size, and maps it near the top.  */
  int elfclass = start <= UINT32_MAX ? ELFCLASS32 : ELFCLASS64;
  *filep = __libdwfl_elftab_find (elftab, VDSO_NAME, match_class, &elfclass);
  if (*filep != NULL)
    return DWFL_E_NOERROR;

  Dwfl_Error error = our_vdso (elftab, elfclass, filep);
  if (error == DWFL_E_NOERROR)
    __libdwfl_file_part (*filep, &running_kind);
  else if (!transient_error (error) && pid > 0
	   && !tracker_flag (elftab->common, DWFL_TRACKER_REPLAY))
    {
      /* A process can rewrite its own, so this speaks for no other.  */
      error = their_vdso (elftab, pid, start, end - start, filep);
    }
  return error;
}
