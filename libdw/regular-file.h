/* Open a file that another file has named.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _REGULAR_FILE_H
#define _REGULAR_FILE_H 1

#include <fcntl.h>
#include <sys/stat.h>
#include <system.h>

/* Open PATH for reading.  A FIFO or a device counts as no file.  */
static inline int
open_regular_file (const char *path)
{
  struct stat st;
  if (stat (path, &st) == 0 && !S_ISREG (st.st_mode))
    {
      errno = ENOENT;
      return -1;
    }
  return TEMP_FAILURE_RETRY (open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY));
}

#endif /* regular-file.h */
