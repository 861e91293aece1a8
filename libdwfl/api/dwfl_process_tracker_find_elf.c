/* Find a module's ELF file through its tracker.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/file-elf.h"
#include "files/module-file.h"
#include "files/module-path.h"
#include "files/open-regular.h"
#include "process/tracker.h"

int
dwfl_process_tracker_find_elf (Dwfl_Module *mod, void **userdata,
			       const char *module_name, Dwarf_Addr base,
			       char **file_name, Elf **elfp)
{
  if (mod == NULL)
    return -1;
  if (module_tracker (mod) == NULL)
    return INTUSE (dwfl_linux_proc_find_elf) (mod, userdata, module_name, base,
					      file_name, elfp);
  return __libdwfl_find_shared_elf (mod, userdata, module_name, base,
				    file_name, elfp);
}

int
dwfl_process_tracker_find_cached_elf (Dwfl_Process_Tracker *tracker,
				      const char *module_name,
				      char **file_name, Elf **elfp, int *fdp)
{
  if (tracker == NULL)
    return -1;

  struct stat st;
  int fd = fdp != NULL ? *fdp : -1;
  if (fd >= 0 && fstat (fd, &st) != 0)
    return tracker_result (DWFL_E_ERRNO);

  const char *path
      = file_name != NULL && *file_name != NULL ? *file_name : module_name;
  int own_fd = -1;
  if (fd < 0 && (fd = own_fd = __libdwfl_open_regular (NULL, path, &st)) < 0)
    return tracker_result (transient_errno ()) ?: 1;
  struct dwfl_shared_file *file
      = __libdwfl_elftab_find_stat (&tracker->elftab, module_name, &st, fd);
  if (own_fd >= 0)
    close (own_fd);
  if (file == NULL)
    return 1;

  Dwfl_Error error = __libdwfl_hand_out (file, file_name, elfp);
  __libdwfl_file_unref (file);
  return tracker_result (error);
}

bool
dwfl_process_tracker_cache_elf (Dwfl_Process_Tracker *tracker,
				const char *module_name, const char *file_name,
				Elf *elf, int fd)
{
  if (tracker == NULL)
    return false;

  struct dwfl_shared_file *file = NULL;
  Dwfl_Error error;
  if (elf == NULL || elf_kind (elf) != ELF_K_ELF)
    error = DWFL_E_BADELF;
  else if (elf->fildes != -1 && elf_cntl (elf, ELF_C_FDREAD) != 0)
    error = DWFL_E_LIBELF;
  else if (fd >= 0)
    error = __libdwfl_elftab_open (&tracker->elftab, module_name, fd,
				   file_name, &file);
  else
    error = __libdwfl_open_shared (&tracker->elftab, module_name, NULL,
				   file_name ?: module_name, &file);

  if (error == DWFL_E_NOERROR)
    error = __libdwfl_file_check_elf (file, elf);
  if (error == DWFL_E_NOERROR)
    __libdwfl_file_offer_elf (file, elf);
  __libdwfl_file_unref (file);
  return tracker_result (error) == 0;
}
