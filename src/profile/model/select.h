/* Cutting a finished profile down to what the user wants to see.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SELECT_H
#define PROFILE_SELECT_H 1

#include "../common/span.h"
#include "profile.h"

/* Keep only the time of PART.  PROFILE has to have times, and a message
   says if they are coarse.  */
void select_time (struct profile *profile, struct span part);

/* Keep only the threads for which WANTED is true.  */
void select_threads (struct profile *profile, const bool *wanted);

#endif /* select.h */
