/* Where a perf recording was made.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PERF_ORIGIN_H
#define PROFILE_PERF_ORIGIN_H 1

#include "perf-header.h"

/* Return the machine of HEADER's samples, or EM_NONE if it is not given.  */
GElf_Half perf_origin_machine (const struct perf_header *header);

/* Note in SOURCE whether HEADER is from this machine and kernel.  */
void perf_origin_judge (const struct perf_header *header,
			struct source *source);

#endif /* perf-origin.h */
