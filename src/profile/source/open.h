/* Opening a recording, whatever its format.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_OPEN_H
#define PROFILE_OPEN_H 1

#include "reader.h"

/* Read as much of FD as tells what it is.  FD and NAME must outlive the
   result, which is NULL after a message if the input is of no use.  */
struct source *reader_open (int fd, const char *name,
			    const struct reader_options *options);

/* Likewise for INPUT, which it takes over.  */
struct source *reader_start (struct input *input,
			     const struct reader_options *options);

/* Return the format that INPUT starts with, or INPUT_DETECT if neither.  */
enum input_format reader_detect (struct input *input);

#endif /* open.h */
