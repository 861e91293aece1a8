/* The events that have left the rings and wait to be handled.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_BACKLOG_H
#define PROFILE_LIVE_BACKLOG_H 1

#include "../common/event.h"

/* An event, with what had to be fetched for it at once.  */
struct entry
{
  struct event event;
  struct held_file *held; /* For a mapping; may be NULL.  */
};

/* One thread adds entries, and never waits for the one that takes them.  */
struct backlog;

/* Make a backlog that holds CAPACITY bytes, and takes twice that.  */
struct backlog *backlog_new (size_t capacity);
void backlog_free (struct backlog *backlog);

/* Add a deep copy of ENTRY, and return whether there was room.  Samples
   never take the last of it.  */
bool backlog_add (struct backlog *backlog, const struct entry *entry);

/* Return how many more bytes may go to what a sample can do without.  */
size_t backlog_spare (struct backlog *backlog);

/* Wake the taker if enough has piled up to be worth it, or if URGENT.  */
void backlog_offer (struct backlog *backlog, bool urgent);

/* Say that nothing more will be added.  */
void backlog_close (struct backlog *backlog);

/* The taker is held up.  Set aside what has piled up, to be taken later, so
   that the adder has room for a while.  Returns false if too much is.  */
bool backlog_make_room (struct backlog *backlog);

/* Wait for the next batch of entries, which may be empty, for at most TIMEOUT
   nanoseconds.  Returns false if there will be no more.  */
bool backlog_wait (struct backlog *backlog, int64_t timeout);

/* Return the next entry of the batch, valid until the next call, or NULL.  */
struct entry *backlog_next (struct backlog *backlog);

#endif /* backlog.h */
