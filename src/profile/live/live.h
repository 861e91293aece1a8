/* The source that takes its own samples, by perf_event_open.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_LIVE_H
#define PROFILE_LIVE_LIVE_H 1

#include "../common/source.h"
#include "options.h"

/* How a live run fits in with the rest of the tool.  */
struct live_context
{
  bool stitch;	    /* Read the rest of cut stacks from their processes.  */
  bool verbose;	    /* Say how deep stacks are completed, and why.  */
  bool owns_stdout; /* The profile goes there, so a command must not.  */
  bool status_line; /* Nothing else of ours is written to the terminal.  */
  int64_t latency;  /* The longest that a sample may wait, or 0.  */
};

/* Get ready to sample what OPTIONS name, which must outlive the source.  A
   command starts only when that is run.  Returns NULL after a message.  */
struct source *live_open (const struct live_options *options,
			  const struct live_context *context);

#endif /* live.h */
