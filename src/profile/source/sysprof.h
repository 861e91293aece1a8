/* The source that reads Sysprof's streams and captures.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SYSPROF_H
#define PROFILE_SYSPROF_H 1

#include "reader.h"

/* Take over INPUT, which starts with Sysprof's magic number.  */
struct source *sysprof_open (struct input *input, bool verbatim);

#endif /* sysprof.h */
