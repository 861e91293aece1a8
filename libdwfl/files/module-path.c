/* Open the file of a module of which only the name is known.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/module-path.h"
#include "files/proc-paths.h"
#include "files/vdso.h"

Dwfl_Error internal_function
__libdwfl_open_shared (struct elftab *elftab, const char *name,
		       const char *root, const char *path,
		       struct dwfl_shared_file **filep)
{
  /* Most files are known, and opening one safely takes six calls.  */
  struct stat st;
  if (root == NULL && stat (path, &st) == 0
      && (*filep = __libdwfl_elftab_find_stat (elftab, name, &st, -1)) != NULL)
    return DWFL_E_NOERROR;

  int fd = __libdwfl_open_regular (root, path, &st);
  if (fd < 0)
    return DWFL_E (ERRNO, errno);

  char full[SHARED_PATH_MAX];
  snprintf (full, sizeof full, "%s%s", root ?: "", path);
  Dwfl_Error error = __libdwfl_elftab_open (elftab, name, fd, full, filep);
  close (fd);
  return error;
}

/* Whether the file that PID has mapped at START is at PATH from our root.  If
   so, LINK is the link to it in /proc.  */
static bool
is_mapped_as (pid_t pid, GElf_Addr start, const char *path,
	      char link[PROC_LINK_SIZE])
{
  /* Anyone who can see this one can also follow it.  */
  snprintf (link, PROC_LINK_SIZE, "/proc/%d/exe", (int) pid);
  if (links_to (link, path))
    return true;

  int length
      = snprintf (link, PROC_LINK_SIZE, "/proc/%d/map_files/", (int) pid);
  DIR *dir = opendir (link);
  if (dir == NULL)
    return false;
  struct dirent *entry;
  while ((entry = readdir (dir)) != NULL
	 && strtoull (entry->d_name, NULL, 16) != start)
    continue;
  if (entry != NULL)
    strcpy (link + length, entry->d_name);
  closedir (dir);
  return entry != NULL && links_to (link, path);
}

static Dwfl_Error
open_named (Dwfl_Module *mod, const char *name,
	    struct dwfl_shared_file **filep)
{
  struct elftab *elftab = mod->dwfl->view->elftab;
  if (startswith (name, "[vdso"))
    {
      /* dwfl_linux_proc_report puts the PID in the name.  */
      const char *space = strchr (name, ' ');
      pid_t pid
	  = space != NULL ? strtol (space, NULL, 10) : mod->dwfl->view->pid;
      return __libdwfl_vdso (elftab, pid, mod->low_addr, mod->high_addr,
			     filep);
    }
  if (name[0] != '/')
    return DWFL_E (ERRNO, ENOENT);

  pid_t pid = live_pid (mod->dwfl) ?: mod->proc_pid;
  if (pid <= 0)
    return __libdwfl_open_shared (elftab, name, NULL, name, filep);

  char link[PROC_LINK_SIZE];
  if (is_deleted_name (name) && is_mapped_as (pid, mod->low_addr, name, link))
    return __libdwfl_open_shared (elftab, name, NULL, link, filep);

  /* A process that has changed its root can have files from outside that.  */
  char root[PROC_ROOT_SIZE];
  const char *inside = path_from_root (proc_root (root, pid), name);
  struct stat ours, theirs;
  if (stat (root, &theirs) != 0)
    return __libdwfl_open_shared (elftab, name, NULL, name, filep);
  bool same_root = stat ("/", &ours) == 0 && same_inode (&ours, &theirs);
  if (!foreign_mounts (pid)
      && (same_root
	  || (inside == name
	      && is_mapped_as (pid, mod->low_addr, name, link))))
    return __libdwfl_open_shared (elftab, name, NULL, name, filep);
  return __libdwfl_open_shared (elftab, name, root, inside, filep);
}

/* Give MOD the file at PATH, unless that is not the one that was reported.  By
   now the path may lead to its successor, or its process may be gone and have
   taken a container with it.  INODE is 0 if unknown.  */
static Dwfl_Error
open_reported (Dwfl_Module *mod, const char *path, uint64_t inode)
{
  struct dwfl_shared_file *file = NULL;
  Dwfl_Error error = open_named (mod, path, &file);
  if (file == NULL)
    return error;

  if (mod->build_id_len > 0
	  ? image_has_build_id (&file->contents.image, mod->build_id_bits,
				mod->build_id_len)
	  : path[0] != '/' || inode_agrees (inode, &file->contents.image.st))
    {
      mod->shared = file;
      return DWFL_E_NOERROR;
    }
  __libdwfl_file_unref (file);
  return DWFL_E (ERRNO, ENOENT);
}

Dwfl_Error internal_function
__libdwfl_open_module (Dwfl_Module *mod, const char *name)
{
  /* A custom callback may ask for a copy that it knows of.  */
  uint64_t inode
      = mod->proc_pid > 0 && strcmp (name, mod->name) == 0 ? mod->inode : 0;
  const Dwfl_Error not_found = DWFL_E (ERRNO, ENOENT);
  Dwfl_Error error = open_reported (mod, name, inode);

  char other[SHARED_PATH_MAX];
  if (error == not_found && strstr (name, "\\012") != NULL)
    {
      snprintf (other, sizeof other, "%s", name);
      unescape_proc_name (other);
      error = open_reported (mod, other, inode);
    }
  if (error == not_found && inode != 0 && name[0] == '/'
      && !is_deleted_name (name))
    {
      snprintf (other, sizeof other, "%s" DELETED_SUFFIX, name);
      error = open_reported (mod, other, inode);
    }
  return error;
}
