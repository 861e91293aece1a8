/* Tie a module to its shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/file-elf.h"
#include "files/module-file.h"
#include "files/module-path.h"
#include "files/proc-paths.h"
#include "files/vdso.h"

static bool
match_elf (struct dwfl_shared_file *file, const void *elf)
{
  return __libdwfl_file_shares_elf (file, elf);
}

/* Find the file that FD, if it is not -1, and MOD's Elf are both of.  */
static Dwfl_Error
bind_by_fd (Dwfl_Module *mod, int fd)
{
  struct dwfl_shared_file *file = NULL;
  Dwfl_Error error = DWFL_E_NOERROR;
  if (fd >= 0)
    error = __libdwfl_elftab_open (mod->dwfl->view->elftab, mod->name, fd,
				   mod->main.name, &file);
  if (file != NULL)
    error = __libdwfl_file_check_elf (file, mod->main.elf);
  if (error == DWFL_E_NOERROR)
    mod->shared = file;
  else
    __libdwfl_file_unref (file);
  return transient_error (error) ? error : DWFL_E_NOERROR;
}

/* MOD's Elf is from another callback, or came with the module.  Unless it is
   one of ours, we want our own image of its file.  */
static Dwfl_Error
bind_by_elf (Dwfl_Module *mod)
{
  mod->shared = __libdwfl_elftab_find (mod->dwfl->view->elftab, mod->name,
				       match_elf, mod->main.elf);
  return mod->shared != NULL ? DWFL_E_NOERROR : bind_by_fd (mod, mod->main.fd);
}

static Dwfl_Error
bind_by_name (Dwfl_Module *mod)
{
  struct stat st;
  int fd = __libdwfl_open_regular (NULL, mod->main.name, &st);
  if (fd < 0)
    return transient_errno ();
  Dwfl_Error error = bind_by_fd (mod, fd);
  close (fd);
  return error;
}

static Dwfl_Error
bind_by_contents (Dwfl_Module *mod)
{
  size_t size;
  const char *bytes = elf_rawfile (mod->main.elf, &size);
  if (bytes == NULL)
    return DWFL_E (LIBELF, elf_errno ());
  if (size > IMAGE_MAX_BYTES)
    return DWFL_E (ERRNO, EFBIG);

  void *copy = malloc (size);
  if (copy == NULL)
    return DWFL_E_NOMEM;
  const char *name = startswith (mod->name, "[vdso") ? VDSO_NAME : mod->name;
  Dwfl_Error error = __libdwfl_copy_mapped (copy, bytes, size);
  if (error == DWFL_E_NOERROR)
    error = __libdwfl_elftab_memory (mod->dwfl->view->elftab, name, copy, size,
				     &mod->shared);
  free (copy);
  return error;
}

Dwfl_Error internal_function
__libdwfl_hand_out (struct dwfl_shared_file *file, char **file_name,
		    Elf **elfp)
{
  char *path = NULL;
  if (file_name != NULL && *file_name == NULL
      && file->contents.image.path != NULL
      && (path = strdup (file->contents.image.path)) == NULL)
    return DWFL_E_NOMEM;

  Dwfl_Error error = __libdwfl_file_getelf (file, elfp);
  if (error != DWFL_E_NOERROR)
    free (path);
  else if (path != NULL)
    *file_name = path;
  return error;
}

int internal_function
__libdwfl_find_shared_elf (Dwfl_Module *mod, void **userdata,
			   const char *module_name, Dwarf_Addr base,
			   char **file_name, Elf **elfp)
{
  Dwfl_Error error = DWFL_E_NOERROR;
  if (mod->shared == NULL)
    error = __libdwfl_open_module (mod, module_name);
  if (error == DWFL_E_NOERROR)
    error = __libdwfl_hand_out (mod->shared, file_name, elfp);
  if (error == DWFL_E_NOERROR)
    {
      /* libdw would take it from the descriptor, to find split DWARF.  */
      if (mod->elfpath == NULL && *file_name != NULL)
	mod->elfpath = strdup (*file_name);
      return -1;
    }

  /* A deleted file may still be had from the memory of the process.  */
  if (!transient_error (error) && is_deleted_name (module_name)
      && live_pid (mod->dwfl) > 0)
    return INTUSE (dwfl_linux_proc_find_elf) (mod, userdata, module_name, base,
					      file_name, elfp);

  errno = (error == DWFL_E_NOMEM		      ? ENOMEM
	   : (error & ~0xffff) == OTHER_ERROR (ERRNO) ? error & 0xffff
						      : ENOEXEC);
  return -1;
}

/* Make the caller's find_elf callback for MOD, which has no file yet.  */
static int
ask_callback (Dwfl_Module *mod)
{
  const Dwfl_Callbacks *callbacks = mod->dwfl->callbacks;
  struct dwfl_file *file = &mod->main;
  int fd = callbacks->find_elf (MODCB_ARGS (mod), &file->name, &file->elf);
  if (mod->shared == NULL
      || callbacks->find_elf == dwfl_process_tracker_find_elf)
    return fd;

  /* It has asked ours, but may have turned down the answer.  */
  int saved_errno = errno;
  if (file->elf == NULL
      || __libdwfl_file_check_elf (mod->shared, file->elf) != DWFL_E_NOERROR)
    {
      __libdwfl_file_unref (mod->shared);
      mod->shared = NULL;
    }
  errno = saved_errno;
  return fd;
}

Dwfl_Error internal_function
__libdwfl_module_open (Dwfl_Module *mod)
{
  struct dwfl_file *file = &mod->main;
  if (mod->elferr != DWFL_E_NOERROR)
    {
      free (file->name);
      file->name = NULL;
    }

  errno = 0;
  if (mod->shared == NULL)
    file->fd = ask_callback (mod);
  else
    file->fd = __libdwfl_find_shared_elf (MODCB_ARGS (mod), &file->name,
					  &file->elf);
  if (file->elf == NULL)
    return file->fd < 0 ? transient_errno () : DWFL_E_NOERROR;

  /* A module closes its descriptor only with the last reference to its Elf,
     which for a cached one is never its own.  Such an Elf needs none.  */
  if (file->fd >= 0 && file->elf->fildes == -1 && mod->shared == NULL)
    {
      bind_by_elf (mod);
      if (mod->elfpath == NULL)
	mod->elfpath = __libdw_elfpath (file->fd);
      close (file->fd);
      file->fd = -1;
    }
  return DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_module_bind (Dwfl_Module *mod)
{
  if (mod->shared == NULL)
    __libdwfl_getelf (mod);
  if (mod->shared != NULL)
    return DWFL_E_NOERROR;
  if (mod->main.elf == NULL)
    return mod->elferr = __libdwfl_canon_error (mod->elferr);

  Dwfl_Error error = bind_by_elf (mod);
  if (mod->shared == NULL && error == DWFL_E_NOERROR && mod->main.name != NULL)
    error = bind_by_name (mod);
  if (mod->shared == NULL && error == DWFL_E_NOERROR)
    error = bind_by_contents (mod);
  return error;
}

Dwfl_Module *internal_function
__libdwfl_module_new (Dwfl *dwfl, const char *name, Dwarf_Addr start,
		      Dwarf_Addr end)
{
  /* dwfl_report_module would compare it with every module there is, and take
     it for one of the caller's.  So show it an empty, untracked Dwfl.  */
  Dwfl_Module *modules = dwfl->modulelist;
  struct dwfl_tracked *tracked = dwfl->tracked;
  dwfl->modulelist = NULL;
  dwfl->tracked = NULL;
  Dwfl_Module *mod = INTUSE (dwfl_report_module) (dwfl, name, start, end);
  dwfl->modulelist = modules;
  dwfl->tracked = tracked;
  return mod;
}
