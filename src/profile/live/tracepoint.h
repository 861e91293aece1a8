/* Looking up the kernel's tracepoints.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_TRACEPOINT_H
#define PROFILE_LIVE_TRACEPOINT_H 1

/* Return the number of the tracepoint NAME, which reads SUBSYSTEM:EVENT.
   Returns -1 after a message.  */
long tracepoint_id (const char *name);

#endif /* tracepoint.h */
