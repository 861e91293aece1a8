/* Opening a recording, whatever its format.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_OPEN_H
#define PROFILE_OPEN_H 1

#include "reader.h"

/* Read as much of FD as tells what it is.  FD and NAME must outlive the
   result, which is NULL after a message if the input is of no use.  */
struct source *reader_open (int fd, const char *name,
			    const struct reader_options *options);

#endif /* open.h */
