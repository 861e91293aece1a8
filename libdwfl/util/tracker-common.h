/* The settings and counters of a tracker, which all its layers use.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _TRACKER_COMMON_H
#define _TRACKER_COMMON_H 1

#include "libdwflP.h"

struct tracker_common
{
  const Dwfl_Callbacks *callbacks;

  /* With the defaults and the implied flags filled in; owns its strings.  */
  Dwfl_Tracker_Options options;
  Dwfl_Downloader *downloader; /* Or NULL.  */
  void *downloader_arg;
  Dwfl_Code_Finder *code_finder; /* Or NULL.  */
  void *code_finder_arg;

  /* These change only by atomic operations, which order nothing.  */
  Dwfl_Tracker_Counters counters;
  uint64_t last_id;		 /* For files and map generations.  */
  int64_t debuginfod_down_until; /* In seconds since the epoch.  */
};

#define tracker_count(common, counter, n)                                     \
 ((void) __atomic_fetch_add (&(common)->counters.counter, (n),                \
			     __ATOMIC_RELAXED))

static inline uint64_t
tracker_new_id (struct tracker_common *common)
{
  return __atomic_add_fetch (&common->last_id, 1, __ATOMIC_RELAXED);
}

static inline bool
tracker_flag (const struct tracker_common *common, uint64_t flag)
{
  return (common->options.flags & flag) != 0;
}

#endif /* tracker-common.h */
