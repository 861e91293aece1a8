/* One run, from an opened source to the summary.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PIPELINE_H
#define PROFILE_PIPELINE_H 1

#include "../writers/destination.h"
#include "options.h"

/* Unwind the samples of SOURCE, write them to DESTINATION and close that.
   Returns the exit status.  */
int pipeline_run (struct source *source, struct destination *destination,
		  const struct options *options);

#endif /* pipeline.h */
