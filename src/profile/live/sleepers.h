/* Finding the blocked threads of which there is no sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_SLEEPERS_H
#define PROFILE_LIVE_SLEEPERS_H 1

#include "../common/event.h"

/* Those are the ones that were blocked before sampling began, and all others
   where the kernel may not or should not sample their switches.  */
struct sleepers;

/* The samples that are made will be of COUNTER.  */
struct sleepers *sleepers_new (const struct counter *counter);
void sleepers_free (struct sleepers *sleepers);

/* Take each EVENT in time order.  */
void sleepers_note (struct sleepers *sleepers, const struct event *event);

/* Any thread may have switched unseen.  */
void sleepers_doubt (struct sleepers *sleepers);

/* Read the stack of a thread, unless none needs that or reading has had its
   share of time.  Returns whether it did.  */
bool sleepers_read (struct sleepers *sleepers);

/* Return the sample that was just read, once all events up to its time have
   been noted.  It lasts until the next one is read.  */
struct event sleepers_sample (const struct sleepers *sleepers);

/* Return whether more are likely to come at about the time NOW.  */
bool sleepers_expected (const struct sleepers *sleepers, uint64_t now);

/* Return whether any could not be read for lack of rights.  */
bool sleepers_denied (const struct sleepers *sleepers);

#endif /* sleepers.h */
