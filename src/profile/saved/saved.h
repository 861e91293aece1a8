/* The way into a profile for a pprof file, ours or another profiler's.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SAVED_H
#define PROFILE_SAVED_H 1

#include "../model/draft.h"
#include "../stream/input.h"

/* Return whether INPUT starts as a pprof file may.  */
bool saved_detect (struct input *input);

/* Return the profile in INPUT, or NULL after a message.  Of its types of
   values, take the one with the name or number EVENT, unless that is NULL.  */
struct profile *saved_read (struct input *input, const char *event);

#endif /* saved.h */
