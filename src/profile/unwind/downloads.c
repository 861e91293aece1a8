/* Waiting for debuginfod servers, at no cost in samples.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <poll.h>
#include <stdlib.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "../common/signals.h"
#include "../common/text.h"
#include "downloads.h"
#include "query.h"

/* How often a wait looks for the answer, in milliseconds.  */
#define WAIT_STEP 5
#define ANNOUNCE_AFTER (2 * SECOND)
/* A ^C is the usual end of a run, so quick downloads go on for a moment.  */
#define GRACE (2 * SECOND)
#define PROBE_TIME (10 * SECOND)
/* A server that does not answer is left alone this long, so that each file
   does not wait for the same timeout.  */
#define PAUSE (300 * SECOND)

static bool
is_too_late (struct downloads *downloads, int64_t now)
{
  if (downloads->last_moment == 0 && signals_interrupted ())
    downloads->last_moment = now + GRACE;
  return downloads->last_moment != 0 && now > downloads->last_moment;
}

static void
announce (struct downloads *downloads, const char *path)
{
  char name[TEXT_SIZE];
  printable (name, path);
  if (!downloads->announced)
    error (0, 0, _("waiting for debuginfod, for %s; ^C goes on without it"),
	   name);
  downloads->announced = true;
}

/* Put QUERY, on the file NAME, to the servers in URLS.  Meanwhile the source
   keeps what comes.  Returns a descriptor or a negative errno.  */
static int
ask (struct downloads *downloads, struct query *query, const char *name,
     const char *urls)
{
  int64_t start = clock_ns (CLOCK_MONOTONIC);
  int result
      = is_too_late (downloads, start) ? -EINTR : query_start (query, urls);
  if (result != 0)
    return result;

  struct source *source = downloads->source;
  while (result == 0 && !signals_wait (query->answer_fd, POLLIN, 0))
    {
      int64_t now = clock_ns (CLOCK_MONOTONIC);
      if (is_too_late (downloads, now))
	result = -EINTR;
      else if (query->kind == QUERY_PROBE && now - start > PROBE_TIME)
	result = -ETIME;
      else if (!source->hold (source, WAIT_STEP))
	result = -ENOBUFS;
      else if (now - start > ANNOUNCE_AFTER)
	announce (downloads, name);
    }
  if (result == 0)
    return query_finish (query);
  query_cancel (query);
  return result;
}

static bool
is_silence (int result)
{
  return (result == -ETIME || result == -ETIMEDOUT || result == -ECONNREFUSED
	  || result == -EHOSTUNREACH || result == -ECONNRESET);
}

/* Such a word says how to check the files of the servers after it.  */
static bool
is_policy (const struct server *server)
{
  return startswith (server->url, "ima:");
}

static bool
is_up (const struct server *server)
{
  return (!is_policy (server)
	  && clock_ns (CLOCK_MONOTONIC) >= server->down_until);
}

/* Return a malloc'd list of the servers that are up, and their number.  */
static char *
list_servers (const struct downloads *downloads, size_t *count)
{
  size_t size = 1;
  for (size_t i = 0; i < downloads->n_servers; i++)
    size += strlen (downloads->servers[i].url) + 1;
  char *list = xcalloc (size, 1);
  char *end = list;
  *count = 0;
  for (size_t i = 0; i < downloads->n_servers; i++)
    {
      const struct server *server = &downloads->servers[i];
      bool up = is_up (server);
      *count += up;
      if (up || is_policy (server))
	end = stpcpy (stpcpy (end, server->url), " ");
    }
  return list;
}

/* QUERY has met with silence, and libdebuginfod does not say whose.  So unless
   it went to ONE server, try each by itself.  */
static void
pause_silent_servers (struct downloads *downloads, struct query *query,
		      const char *name, bool one)
{
  query->kind = QUERY_PROBE;
  for (size_t i = 0; i < downloads->n_servers; i++)
    {
      struct server *server = &downloads->servers[i];
      if (!is_up (server))
	continue;
      int result = one ? -ETIME : ask (downloads, query, name, server->url);
      if (result >= 0)
	close (result);
      if (!is_silence (result))
	continue;
      server->down_until = clock_ns (CLOCK_MONOTONIC) + PAUSE;
      error (0, 0, _("%s does not answer, and is left alone for five minutes"),
	     server->url);
    }
}

static int
download (const char *name, const unsigned char *build_id, size_t build_id_len,
	  bool debug, void *arg)
{
  struct downloads *downloads = arg;
  struct summary *summary = downloads->summary;
  struct query query = { .kind = debug ? QUERY_DEBUGINFO : QUERY_EXECUTABLE,
			 .build_id = build_id,
			 .build_id_len = build_id_len };
  size_t count;
  char *urls = list_servers (downloads, &count);
  int result = (count != 0 ? ask (downloads, &query, name, urls) : -EHOSTDOWN);
  free (urls);
  if (result >= 0 || result == -ENOENT)
    return MAX (result, -1);

  summary->failed_downloads++;
  if (count != 0 || summary->download_error == 0)
    summary->download_error = -result;
  if (is_silence (result))
    pause_silent_servers (downloads, &query, name, count == 1);
  return -1;
}

void
downloads_init (struct downloads *downloads, Dwfl_Process_Tracker *tracker,
		struct source *source, struct summary *summary)
{
  char *words = xstrdup (getenv ("DEBUGINFOD_URLS") ?: "");
  *downloads = (struct downloads){
    .source = source,
    .summary = summary,
    .words = words,
    .servers = xcalloc (strlen (words) / 2 + 1, sizeof (struct server)),
  };
  for (char *word; (word = strsep (&words, " ")) != NULL;)
    if (*word != '\0')
      downloads->servers[downloads->n_servers++].url = word;
  dwfl_process_tracker_set_downloader (tracker, download, downloads);
}

void
downloads_free (struct downloads *downloads)
{
  free (downloads->servers);
  free (downloads->words);
}
