/* Files for what does not fit in memory.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <libeu.h>
#include "temporary.h"

int
temporary_file (void)
{
  const char *directory = getenv ("TMPDIR");
  char *path = xasprintf ("%s/eu-stacktrace.XXXXXX",
			  directory != NULL && *directory != '\0' ? directory
								  : "/tmp");
  int fd = mkostemp (path, O_CLOEXEC);
  if (fd >= 0)
    unlink (path);
  free (path);
  return fd;
}
