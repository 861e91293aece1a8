/* Find a module's ELF file through its tracker.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "shared-file.h"

/* Give the caller an Elf for FILE, and its path unless there is one.  */
static Dwfl_Error
hand_out (struct dwfl_shared_file *file, char **file_name, Elf **elfp)
{
  char *path = NULL;
  if (file_name != NULL && *file_name == NULL && file->image.path != NULL
      && (path = strdup (file->image.path)) == NULL)
    return DWFL_E_NOMEM;

  Dwfl_Error error = __libdwfl_file_getelf (file, elfp);
  if (error != DWFL_E_NOERROR)
    free (path);
  else if (path != NULL)
    *file_name = path;
  return error;
}

int
dwfl_process_tracker_find_elf (Dwfl_Module *mod, void **userdata,
			       const char *module_name, Dwarf_Addr base,
			       char **file_name, Elf **elfp)
{
  if (INTUSE (dwfl_module_gettracker) (mod) == NULL)
    return INTUSE (dwfl_linux_proc_find_elf) (mod, userdata, module_name, base,
					      file_name, elfp);

  Dwfl_Error error = DWFL_E_NOERROR;
  if (mod->shared == NULL)
    error = __libdwfl_open_module (mod, module_name);
  if (error == DWFL_E_NOERROR)
    error = hand_out (mod->shared, file_name, elfp);
  if (error == DWFL_E_NOERROR)
    {
      /* libdw would take it from the descriptor, to find split DWARF.  */
      if (mod->elfpath == NULL && *file_name != NULL)
	mod->elfpath = strdup (*file_name);
      return -1;
    }

  /* A deleted file may still be had from the memory of the process.  */
  if (!transient_error (error) && is_deleted_name (module_name)
      && tracked_live_pid (mod->dwfl->tracked) > 0)
    return INTUSE (dwfl_linux_proc_find_elf) (mod, userdata, module_name, base,
					      file_name, elfp);

  errno = (error == DWFL_E_NOMEM		      ? ENOMEM
	   : (error & ~0xffff) == OTHER_ERROR (ERRNO) ? error & 0xffff
						      : ENOEXEC);
  return -1;
}

int
dwfl_process_tracker_find_cached_elf (Dwfl_Process_Tracker *tracker,
				      const char *module_name,
				      char **file_name, Elf **elfp, int *fdp)
{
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
      = __libdwfl_elftab_find_stat (tracker, module_name, &st, fd);
  if (own_fd >= 0)
    close (own_fd);
  if (file == NULL)
    return 1;

  Dwfl_Error error = hand_out (file, file_name, elfp);
  __libdwfl_file_unref (file);
  return tracker_result (error);
}

bool
dwfl_process_tracker_cache_elf (Dwfl_Process_Tracker *tracker,
				const char *module_name, const char *file_name,
				Elf *elf, int fd)
{
  struct dwfl_shared_file *file = NULL;
  Dwfl_Error error;
  if (elf == NULL || elf_kind (elf) != ELF_K_ELF)
    error = DWFL_E_BADELF;
  else if (elf->fildes != -1 && elf_cntl (elf, ELF_C_FDREAD) != 0)
    error = DWFL_E_LIBELF;
  else if (fd >= 0)
    error = __libdwfl_elftab_open (tracker, module_name, fd, file_name, &file);
  else
    error = __libdwfl_open_shared (tracker, module_name, NULL,
				   file_name ?: module_name, &file);

  if (error == DWFL_E_NOERROR)
    error = __libdwfl_file_check_elf (file, elf);
  if (error == DWFL_E_NOERROR)
    __libdwfl_file_offer_elf (file, elf);
  __libdwfl_file_unref (file);
  return tracker_result (error) == 0;
}
