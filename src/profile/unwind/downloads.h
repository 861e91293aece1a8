/* Waiting for debuginfod servers, at no cost in samples.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_DOWNLOADS_H
#define PROFILE_DOWNLOADS_H 1

#include "../summary/summary.h"

/* A word of DEBUGINFOD_URLS.  */
struct server
{
  const char *url;
  int64_t down_until;
};

struct downloads
{
  struct source *source;
  struct summary *summary;
  char *words;
  struct server *servers;
  size_t n_servers;
  int64_t last_moment; /* For any download once a signal has come, or 0.  */
  bool announced;
};

/* Make TRACKER's downloads while SOURCE runs, and count in SUMMARY those that
   fail.  */
void downloads_init (struct downloads *downloads,
		     Dwfl_Process_Tracker *tracker, struct source *source,
		     struct summary *summary);

void downloads_free (struct downloads *downloads);

#endif /* downloads.h */
