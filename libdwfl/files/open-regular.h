/* Open a file whose path someone else controls.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _OPEN_REGULAR_H
#define _OPEN_REGULAR_H 1

#include "files/file-stat.h"

/* Room for a path that we put together.  */
#define SHARED_PATH_MAX 4352

/* Open the regular file PATH for reading, and fill in ST.  Anything else,
   such as a FIFO, a device or an empty file, is never opened.  If ROOT is not
   NULL, PATH and the symbolic links on it are resolved inside that directory.
   Returns a descriptor, or -1 with errno set.  */
extern int __libdwfl_open_regular (const char *root, const char *path,
				   struct stat *st) internal_function;

#endif /* open-regular.h */
