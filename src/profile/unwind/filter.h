/* Choosing the samples that the user wants to see.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_FILTER_H
#define PROFILE_FILTER_H 1

#include "../common/event.h"
#include "../common/pid-list.h"

/* What is zero or NULL lets all samples through.  */
struct filter
{
  const char *event;
  struct pid_list pids;
  const char *comm; /* A shell pattern.  */
};

/* Return whether NAME, as the user gave it, means COUNTER.  */
bool filter_names_counter (const char *name, const struct counter *counter);

/* Return whether FILTER lets through a sample of a thread named COMM in
   process PID, whose main thread is named PROCESS_COMM.  */
bool filter_accepts_thread (const struct filter *filter, pid_t pid,
			    const char *comm, const char *process_comm);

#endif /* filter.h */
