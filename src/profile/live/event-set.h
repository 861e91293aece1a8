/* Perf events that are switched on and off together.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_EVENT_SET_H
#define PROFILE_LIVE_EVENT_SET_H 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It starts as zero.  */
struct event_set
{
  int *fds;
  uint64_t *ids; /* They ascend.  */
  size_t count;
};

/* Take over FD, which was opened after the others.  */
void event_set_add (struct event_set *set, int fd);

/* Close all events but the first COUNT.  */
void event_set_truncate (struct event_set *set, size_t count);

void event_set_free (struct event_set *set);

/* Return whether ID is that of one of the events, or of an heir of one.  */
bool event_set_has (const struct event_set *set, uint64_t id);

/* A thread that is born meanwhile can miss this, so it has to be repeated.  */
void event_set_enable (const struct event_set *set, bool on);

#endif /* event-set.h */
