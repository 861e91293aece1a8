/* Saying what it would take for the kernel to allow sampling.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_ADVICE_H
#define PROFILE_LIVE_ADVICE_H 1

#include <stddef.h>

#include "options.h"

/* Explain that perf_event_open failed with CAUSE for what OPTIONS ask.  PID
   is the process that it failed on, or 0 if no other's was involved.  */
void advise_on_open (int cause, const struct live_options *options, pid_t pid);

/* Explain that BYTES could not be locked for the rings.  */
void advise_on_locking (size_t bytes);

/* Return the value of the sysctl kernel.perf_event_NAME, or FALLBACK.  */
long perf_setting (const char *name, long fallback);

#endif /* advice.h */
