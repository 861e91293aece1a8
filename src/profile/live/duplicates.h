/* Dropping the records of a second event on one thread.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_DUPLICATES_H
#define PROFILE_LIVE_DUPLICATES_H 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* A thread that starts while its process is attached to can get the same
   event twice, and passes both on to its heirs.  Their IDs tell the two
   apart: on each ring, the first ID seen for a thread is the one to keep.  */
struct duplicates;

struct duplicates *duplicates_new (void);

/* Return whether to drop a record that thread TID wrote to RING by event
   ID.  */
bool duplicates_repeat (struct duplicates *duplicates, pid_t tid, size_t ring,
			uint64_t id);

/* Note that TID now names a new thread.  */
void duplicates_forget (struct duplicates *duplicates, pid_t tid,
			size_t n_rings);

#endif /* duplicates.h */
