/* Turning a run's counts into what the user can do about them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_ADVICE_H
#define PROFILE_ADVICE_H 1

#include "summary.h"

/* Print what the user can do about the incomplete stacks in SUMMARY.  */
void summary_advise (FILE *out, const struct summary *summary,
		     const struct source *source);

#endif /* advice.h */
