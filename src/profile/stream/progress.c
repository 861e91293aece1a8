/* A progress bar on standard error, which must be a terminal.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <stdbool.h>
#include <stdio.h>
#include <system.h>
#include "../common/clock.h"
#include "progress.h"

#define FIRST_DELAY (500 * MILLISECOND)
#define INTERVAL (100 * MILLISECOND)

/* These describe the terminal, of which there is one.  */
static int64_t due;
static int shown_width;

void
progress_show (uint64_t done, uint64_t total)
{
  static const char full[] = "##############################";
  const int width = sizeof full - 1;

  int64_t now = clock_ns (CLOCK_MONOTONIC);
  if (due == 0)
    due = now + FIRST_DELAY;
  if (now < due)
    return;
  due = now + INTERVAL;

  double share = done < total ? (double) done / (double) total : 1;
  shown_width = fprintf (stderr, _("\r[%-*.*s] %3.0f%% of %.0f MB"), width,
			 (int) (share * width), full, 100 * share,
			 (double) total / 1e6);
}

void
progress_clear (void)
{
  if (shown_width > 0)
    fprintf (stderr, "\r%*s\r", shown_width, "");
  shown_width = 0;
}
