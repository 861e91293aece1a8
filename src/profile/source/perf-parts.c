/* The files beside "data" in a directory from perf record --threads.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "perf-parts.h"

static int
is_part (const struct dirent *entry)
{
  const char *name = entry->d_name;
  return (fnmatch ("data.[0-9]*", name, 0) == 0
	  && fnmatch ("data.*[!0-9]*", name, 0) != 0);
}

static bool
is_output (const struct stat *file, const char *const *outputs)
{
  struct stat other;
  for (; outputs != NULL && *outputs != NULL; outputs++)
    if ((strcmp (*outputs, "-") == 0 ? fstat (STDOUT_FILENO, &other)
				     : stat (*outputs, &other))
	    == 0
	&& other.st_dev == file->st_dev && other.st_ino == file->st_ino)
      return true;
  return false;
}

static bool
open_part (struct perf_part *part, const char *const *outputs, bool swap)
{
  int fd = open (part->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  struct stat status;
  const char *problem = NULL;
  if (fd < 0 || fstat (fd, &status) != 0)
    problem = strerror (errno);
  else if (!S_ISREG (status.st_mode))
    problem = _("not a regular file");
  else if (is_output (&status, outputs))
    problem = _("the output would overwrite the input");
  if (problem != NULL)
    error (0, 0, "%s: %s", part->path, problem);

  input_init (&part->input, fd, part->path);
  perf_stream_init (&part->stream, &part->input, swap, UINT64_MAX);
  return problem == NULL;
}

bool
perf_parts_open (struct perf_parts *parts, const char *directory,
		 const char *const *outputs, bool swap)
{
  struct dirent **entries;
  int count = scandir (directory, &entries, is_part, alphasort);
  if (count < 0)
    {
      error (0, errno, _("cannot open %s"), directory);
      return false;
    }

  bool ok = true;
  parts->at = xcalloc (count + 1, sizeof *parts->at);
  for (int i = 0; i < count; i++)
    {
      if (ok)
	{
	  struct perf_part *part = &parts->at[parts->count++];
	  part->path = xasprintf ("%s/%s", directory, entries[i]->d_name);
	  ok = open_part (part, outputs, swap);
	}
      free (entries[i]);
    }
  free (entries);
  return ok;
}

void
perf_parts_free (struct perf_parts *parts)
{
  for (size_t i = 0; i < parts->count; i++)
    {
      struct perf_part *part = &parts->at[i];
      perf_stream_free (&part->stream);
      input_free (&part->input);
      if (part->input.fd >= 0)
	close (part->input.fd);
      free (part->path);
    }
  free (parts->at);
}
