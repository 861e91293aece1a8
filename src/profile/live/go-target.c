/* Telling whether what is to be sampled is a Go program.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "libeu.h"
#include "system.h"
#include "go-target.h"

/* This frees PATH.  */
static bool
is_go (char *path)
{
  int fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  free (path);
  if (fd < 0)
    return false;

  elf_version (EV_CURRENT);
  Elf *elf = elf_begin (fd, ELF_C_READ, NULL);
  size_t names = 0;
  elf_getshdrstrndx (elf, &names);
  GElf_Shdr shdr;
  Elf_Scn *scn = NULL;
  while (
      gelf_getshdr (scn = elf_nextscn (elf, scn), &shdr) != NULL
      && strcmp (elf_strptr (elf, names, shdr.sh_name) ?: "", ".go.buildinfo")
	     != 0)
    continue;
  elf_end (elf);
  close (fd);
  return scn != NULL;
}

static bool
command_is_go (const char *name)
{
  if (strchr (name, '/') != NULL)
    return is_go (xstrdup (name));
  for (const char *dir = getenv ("PATH"), *end; dir != NULL;
       dir = *end == ':' ? end + 1 : NULL)
    {
      end = strchrnul (dir, ':');
      char *path = xasprintf ("%.*s/%s", (int) (end - dir), dir, name);
      if (access (path, X_OK) == 0)
	return is_go (path);
      free (path);
    }
  return false;
}

bool
targets_go (const struct live_options *options)
{
  for (size_t i = 0; i < options->pids.count; i++)
    if (is_go (xasprintf ("/proc/%d/exe", (int) options->pids.at[i])))
      return true;
  return options->command != NULL && command_is_go (options->command[0]);
}
