/* One run, from an opened source to the summary.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PIPELINE_H
#define PROFILE_PIPELINE_H 1

#include "outputs.h"

#define UNKNOWN_DURATION UINT64_MAX

/* Unwind the samples of SOURCE, which lasts for DURATION, and write and close
   the open OUTPUTS.  Then close SOURCE, and return the exit status.  */
int pipeline_run (struct source *source, uint64_t duration,
		  struct outputs *outputs);

#endif /* pipeline.h */
