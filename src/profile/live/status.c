/* The line that shows on a terminal how sampling is going.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "system.h"
#include "../common/clock.h"
#include "status.h"

#define INTERVAL (250 * MILLISECOND)

void
status_init (struct status *status, bool shared)
{
  const char *term = getenv ("TERM");
  int64_t now = clock_ns (CLOCK_MONOTONIC);
  *status = (struct status){
    .enabled = strcmp (term ?: "", "dumb") != 0,
    .shared = shared,
    .column = -1,
    .start = now,
    .drawn = now,
  };
}

/* Put TEXT at COLUMN of the cursor's line, and leave the cursor where it
   is, so that a command's output goes on undisturbed to the left.  */
static void
draw (int column, const char *text)
{
  fprintf (stderr, "\0337\r\033[%dG%s\033[K\0338", column + 1, text);
}

void
status_update (struct status *status)
{
  int64_t now = clock_ns (CLOCK_MONOTONIC);
  if (!status->enabled || now - status->drawn < INTERVAL)
    return;
  status->drawn = now;
  pid_t foreground = tcgetpgrp (STDERR_FILENO);
  if (foreground > 0 && foreground != getpgrp ())
    return;

  char text[128];
  snprintf (text, sizeof text,
	    _("[%4.1fs %5" PRIu64 " samples %3d%% complete %" PRIu64 " lost]"),
	    (double) (now - status->start) / SECOND, status->samples,
	    (int) (100 * status->complete / MAX (status->samples, 1)),
	    status->lost);

  struct winsize size = { .ws_col = 0 };
  ioctl (STDERR_FILENO, TIOCGWINSZ, &size);
  int spare = (size.ws_col ?: 80) - 1 - (int) strlen (text);
  if (spare < 0)
    return;
  status->column = status->shared ? spare : 0;
  draw (status->column, text);
}

void
status_erase (struct status *status)
{
  if (status->column >= 0)
    draw (status->column, "");
  status->column = -1;
}
