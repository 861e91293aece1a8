/* Saying how a live profile was taken, and what it lacks for that.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_GAPS_H
#define PROFILE_LIVE_GAPS_H 1

#include "sampler.h"

/* Say whether SAMPLER has the BPF program, or else why not.  */
void advise_on_method (const struct sampler *sampler);

/* Say what the profile from SAMPLER lacks.  Its samples, lost ones included,
   stand for SAMPLED_TIME, and DOUBTFUL of them were left cut.  */
void advise_on_gaps (const struct sampler *sampler, uint64_t sampled_time,
		     uint64_t doubtful);

/* With --wall, say if an UNWATCHED share of the run was extrapolated, or if
   reading blocked threads was DENIED.  */
void advise_on_switches (double unwatched, bool denied);

#endif /* gaps.h */
