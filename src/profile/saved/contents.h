/* All of an input, expanded if it is a gzip file.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_CONTENTS_H
#define PROFILE_CONTENTS_H 1

#include "../stream/input.h"

bool is_gzip (struct input *input);

/* Return the rest of INPUT, to be freed, and store its length in *SIZE.
   Returns NULL after a message if it is damaged or too large.  */
unsigned char *read_contents (struct input *input, size_t *size);

#endif /* contents.h */
