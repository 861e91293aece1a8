/* Turning a run's counts into what the user can do about them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_ADVICE_H
#define PROFILE_ADVICE_H 1

#include "summary.h"

/* Print what the user can do about the incomplete stacks in SUMMARY.  */
void summary_advise (FILE *out, const struct summary *summary,
		     const struct source *source);

/* Print only the part on one of the topics.  DWFL_STOP_COMPLETE stands for all
   that is not about a stop reason.  */
void summary_advise_on (FILE *out, const struct summary *summary,
			const struct source *source, Dwfl_Stop_Reason topic);

#define N_ADVICE_TOPICS 5
extern const Dwfl_Stop_Reason advice_topics[N_ADVICE_TOPICS];

#endif /* advice.h */
