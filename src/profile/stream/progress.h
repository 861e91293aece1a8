/* A progress bar on standard error, which must be a terminal.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PROGRESS_H
#define PROFILE_PROGRESS_H 1

#include <stdint.h>

/* Show that DONE of TOTAL bytes are read.  Nothing shows until half a
   second after the first call.  */
void progress_show (uint64_t done, uint64_t total);

/* Remove the bar, as is needed before any message.  */
void progress_clear (void);

#endif /* progress.h */
