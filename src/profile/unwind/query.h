/* One question to debuginfod servers, which can be broken off.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_QUERY_H
#define PROFILE_QUERY_H 1

#include <stdbool.h>
#include <sys/types.h>

/* libdebuginfod blocks, does not heed signals, and takes its list of servers
   only from the environment.  So each query runs in a child process.  */

enum query_kind
{
  QUERY_EXECUTABLE,
  QUERY_DEBUGINFO,
  QUERY_PROBE, /* For a file that no server has, to see if one answers.  */
};

struct query
{
  enum query_kind kind;
  const unsigned char *build_id;
  size_t build_id_len;

  pid_t child;
  int answer_fd; /* It is readable once the child is done.  */
};

/* Put QUERY to the servers in URLS.  Returns 0 or a negative errno.  */
int query_start (struct query *query, const char *urls);

/* Wait for the answer.  Returns a descriptor or a negative errno.  */
int query_finish (struct query *query);

/* End QUERY at once, and leave no part of its file in the cache.  */
void query_cancel (struct query *query);

#endif /* query.h */
