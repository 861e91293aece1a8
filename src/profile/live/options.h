/* The command-line options of live sampling.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_OPTIONS_H
#define PROFILE_LIVE_OPTIONS_H 1

#include <argp.h>
#include <stdbool.h>
#include <stdint.h>

#include "../common/pid-list.h"

/* A perf event that Sysprof has opened.  */
struct adopted_event
{
  int fd;
  int cpu; /* Or -1.  */
};

struct live_options
{
  /* At most one kind of target is set.  */
  char **command;
  struct pid_list pids;
  const char *cgroup;
  bool all;
  struct adopted_event *adopted;
  size_t n_adopted;

  /* Zero or NULL where the user did not choose.  */
  const char *event;
  unsigned int frequency;
  unsigned int count;
  unsigned int stack_size;
  int64_t duration; /* In nanoseconds.  */
  bool runtimes;

  bool wall; /* For the caller to set.  */
};

/* Its input is a zeroed struct live_options.  */
extern const struct argp live_argp;

/* Return whether OPTIONS name something to sample.  */
bool live_requested (const struct live_options *options);

#endif /* options.h */
