/* The way into a profile for the stacks of a run.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_GATHER_H
#define PROFILE_GATHER_H 1

#include "../common/writer.h"
#include "draft.h"

/* Return a writer that names stacks and counts them, with at least DETAIL.  It
   writes nothing.  */
struct writer *gather_new (const struct writer_setup *setup,
			   enum profile_detail detail);

/* Return the profile of what WRITER has got since the last call.  That took up
   the time of WHOLE, on the events' clock, and what is outside LIMITS was left
   out.  Its date and its advice are for the caller to add.  */
struct profile *gather_take (struct writer *writer, struct span whole,
			     struct span limits);

#endif /* gather.h */
