/* A custom find_elf callback that looks inside containers.
   SPDX-License-Identifier: GPL-3.0-or-later

   Replace open_in_container with your own way to a process's files, such as
   a privileged helper or the layers of an image.  The rest stays.  */

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include "container-find-elf.h"

/* Open the file that PID knows as NAME, store its path from here in PATH, and
   return a descriptor or -1.  */
static int
open_in_container (pid_t pid, const char *name, char path[PATH_MAX])
{
  /* After chroot, unlike pivot_root, NAME does not start at the root.  */
  char root[2];
  int length = snprintf (path, PATH_MAX, "/proc/%d/root", (int) pid);
  if (name[0] != '/' || readlink (path, root, sizeof root) != 1
      || snprintf (path + length, PATH_MAX - length, "%s", name)
	     >= PATH_MAX - length)
    return -1;

  /* A process can map a device, which must not be opened, and can put a FIFO
     in the place of a file at any time.  */
  struct stat st;
  if (lstat (path, &st) != 0 || !S_ISREG (st.st_mode))
    return -1;
  return open (path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

int
container_find_elf (Dwfl_Module *mod, void **userdata, const char *module_name,
		    Dwarf_Addr base, char **file_name, Elf **elfp)
{
  char path[PATH_MAX];
  int fd = open_in_container ((intptr_t) *userdata, module_name, path);

  /* The tracker knows about the vDSO, deleted files and chroots.  */
  if (fd < 0)
    return dwfl_process_tracker_find_elf (mod, userdata, module_name, base,
					  file_name, elfp);

  /* FD identifies the file, so all containers of one image share an entry,
     and two files of one name do not.  */
  Dwfl_Process_Tracker *tracker = dwfl_module_gettracker (mod);
  *file_name = strdup (path);
  if (dwfl_process_tracker_find_cached_elf (tracker, module_name, file_name,
					    elfp, &fd)
      != 0)
    {
      *elfp = dwelf_elf_begin (fd);
      /* An Elf that is not cached needs FD, which libdwfl then closes.  */
      if (!dwfl_process_tracker_cache_elf (tracker, module_name, path, *elfp,
					   fd))
	return fd;
    }

  /* With *ELFP set, -1 means only that there is no descriptor to keep.  */
  close (fd);
  return -1;
}

static int
set_userdata (Dwfl_Module *mod __attribute__ ((unused)), void **userdata,
	      const char *name __attribute__ ((unused)),
	      Dwarf_Addr base __attribute__ ((unused)), void *arg)
{
  *userdata = arg;
  return DWARF_CB_OK;
}

void
container_set_pid (Dwfl *dwfl, pid_t pid)
{
  dwfl_getmodules (dwfl, set_userdata, (void *) (intptr_t) pid, 0);
}
