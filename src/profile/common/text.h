/* Making a profiled program's names safe to show.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_TEXT_H
#define PROFILE_TEXT_H 1

#include <stddef.h>

/* The room for one name.  A longer one is cut, and ends in "...".  */
#define TEXT_SIZE 8192

/* Store RAW in TEXT as one line of valid UTF-8 that cannot steer a terminal.
   Each byte that would break this is written as \xNN.  Returns the length.  */
size_t printable (char text[TEXT_SIZE], const char *raw);

#endif /* text.h */
