/* The names by which the functions of two profiles are matched.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_MATCH_H
#define PROFILE_MATCH_H 1

#include "../common/intern.h"
#include "profile.h"

/* What the other profile can be matched by.  */
struct match
{
  struct intern builds; /* The IDs of its files.  */
  /* From each plain name of its unnamed code, to whether any of that has a
     start.  In the files of an earlier release, none has.  */
  struct intern unnamed;
};

void match_init (struct match *match, const struct profile *other);
void match_clear (struct match *match);

/* Return the name that FRAME of PROFILE would have in the other profile.  */
const char *match_name (const struct match *match,
			const struct profile *profile,
			const struct profile_frame *frame);

#endif /* match.h */
