/* Joining samples to the user's call chains that come after them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PERF_DEFERRED_H
#define PROFILE_PERF_DEFERRED_H 1

#include "perf-record.h"

/* With "perf record --call-graph fp,defer", the kernel unwinds a thread's user
   stack only as it returns there.  One chain then serves all its samples
   since it entered the kernel, and a cookie pairs them.  */

#define DEFERRED_BUCKETS 256

struct perf_deferred
{
  /* Handle RECORD, a sample that was held with SIZE and TAG.  CHAIN has its
     user's chain, or is NULL if that never came.  */
  void (*deliver) (void *arg, const unsigned char *record, size_t size,
		   uint32_t tag, const struct sample *chain);
  void *arg;

  /* The rest starts as zero.  */
  struct deferred_bucket
  {
    struct waiting_sample *first, *last;
    /* The latest chain, for samples on the rest of the way out.  */
    uint64_t cookie;
    uint64_t *chain;
    size_t depth;
  } buckets[DEFERRED_BUCKETS]; /* By thread.  */
  size_t bytes;
};

/* Hold RECORD, a sample of thread TID, until the chain with COOKIE comes.  */
void perf_deferred_sample (struct perf_deferred *deferred, pid_t tid,
			   uint64_t cookie, const unsigned char *record,
			   size_t size, uint32_t tag);

/* Deliver the samples of EVENT's thread, now that EVENT has brought the chain
   with COOKIE.  */
void perf_deferred_chain (struct perf_deferred *deferred,
			  const struct event *event, uint64_t cookie);

/* Deliver the samples of TID, without waiting any longer.  */
void perf_deferred_release (struct perf_deferred *deferred, pid_t tid);

/* Likewise for all threads, and free DEFERRED.  */
void perf_deferred_end (struct perf_deferred *deferred);

#endif /* perf-deferred.h */
