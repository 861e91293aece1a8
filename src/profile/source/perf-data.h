/* The source that reads perf.data.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PERF_DATA_H
#define PROFILE_PERF_DATA_H 1

#include "reader.h"

/* Take over INPUT, which starts with perf's magic number.  */
struct source *perf_data_open (struct input *input,
			       const struct reader_options *options);

#endif /* perf-data.h */
