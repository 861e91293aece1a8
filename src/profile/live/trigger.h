/* The events of the kernel that can trigger samples, by name.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_TRIGGER_H
#define PROFILE_LIVE_TRIGGER_H 1

#include <linux/perf_event.h>
#include <stdbool.h>

/* Make ATTR count the event NAME, which is spelt as for perf and may end in
   ":u".  If there is none such, say so and return false.  */
bool select_trigger (struct perf_event_attr *attr, const char *name);

/* Return whether ATTR counts nanoseconds.  */
bool trigger_is_clock (const struct perf_event_attr *attr);

/* Likewise, or cycles.  */
bool trigger_is_timelike (const struct perf_event_attr *attr);

/* Whether ATTR's samples come at its frequency while a thread runs.  */
bool trigger_is_steady (const struct perf_event_attr *attr);

/* Whether ATTR's event happens only in the kernel.  */
bool trigger_needs_kernel (const struct perf_event_attr *attr);

#endif /* trigger.h */
