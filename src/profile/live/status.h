/* The line that shows on a terminal how sampling is going.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_STATUS_H
#define PROFILE_LIVE_STATUS_H 1

#include <stdbool.h>
#include <stdint.h>

struct status
{
  uint64_t samples;
  uint64_t complete;
  uint64_t lost;

  bool enabled;
  bool shared; /* A command writes to the same terminal.  */
  int column;  /* Where the line starts, or -1 if it is not showing.  */
  int64_t start;
  int64_t drawn;
};

void status_init (struct status *status, bool shared);

/* Draw the line, unless that was done only just now.  */
void status_update (struct status *status);

void status_erase (struct status *status);

#endif /* status.h */
