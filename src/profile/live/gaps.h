/* Saying how a live profile was taken, and what it lacks for that.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_GAPS_H
#define PROFILE_LIVE_GAPS_H 1

#include "sampler.h"

/* Say whether SAMPLER has the BPF program, or else why not.  */
void advise_on_method (const struct sampler *sampler);

/* Say what the profile from SAMPLER lacks.  DOUBTFUL of its stacks were left
   cut, and reading blocked threads may have been DENIED.  */
void advise_on_gaps (const struct sampler *sampler, uint64_t doubtful,
		     bool denied);

#endif /* gaps.h */
