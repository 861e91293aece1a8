/* Joining samples to the user's call chains that come after them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <stdlib.h>
#include <libeu.h>
#include "perf-deferred.h"

/* Past this, a sample does not wait for its chain.  */
#define MAX_BYTES ((size_t) 32 * 1024 * 1024)

struct waiting_sample
{
  struct waiting_sample *next;
  uint64_t cookie;
  pid_t tid;
  uint32_t tag;
  size_t size;
  unsigned char record[];
};

static struct deferred_bucket *
bucket_of (struct perf_deferred *deferred, pid_t tid)
{
  return &deferred->buckets[(uint32_t) tid % DEFERRED_BUCKETS];
}

static void
deliver (struct perf_deferred *deferred, const struct waiting_sample *sample,
	 const unsigned char *record)
{
  const struct deferred_bucket *bucket = bucket_of (deferred, sample->tid);
  struct sample chain
      = { .user_chain = bucket->chain, .user_depth = bucket->depth };
  deferred->deliver (deferred->arg, record, sample->size, sample->tag,
		     sample->cookie == bucket->cookie ? &chain : NULL);
}

void
perf_deferred_sample (struct perf_deferred *deferred, pid_t tid,
		      uint64_t cookie, const unsigned char *record,
		      size_t size, uint32_t tag)
{
  struct deferred_bucket *bucket = bucket_of (deferred, tid);
  struct waiting_sample heading = { NULL, cookie, tid, tag, size };
  if (cookie == bucket->cookie || deferred->bytes > MAX_BYTES)
    {
      deliver (deferred, &heading, record);
      return;
    }

  struct waiting_sample *sample = xmalloc (sizeof *sample + size);
  *sample = heading;
  memcpy (sample->record, record, size);
  deferred->bytes += sizeof *sample + size;
  *(bucket->last != NULL ? &bucket->last->next : &bucket->first) = sample;
  bucket->last = sample;
}

void
perf_deferred_release (struct perf_deferred *deferred, pid_t tid)
{
  struct deferred_bucket *bucket = bucket_of (deferred, tid);
  struct waiting_sample **link = &bucket->first;
  bucket->last = NULL;
  for (struct waiting_sample *sample; (sample = *link) != NULL;)
    if (sample->tid != tid)
      {
	bucket->last = sample;
	link = &sample->next;
      }
    else
      {
	*link = sample->next;
	deferred->bytes -= sizeof *sample + sample->size;
	deliver (deferred, sample, sample->record);
	free (sample);
      }
}

void
perf_deferred_chain (struct perf_deferred *deferred, const struct event *event,
		     uint64_t cookie)
{
  struct deferred_bucket *bucket = bucket_of (deferred, event->tid);
  size_t size = event->sample.user_depth * sizeof *bucket->chain;
  bucket->cookie = cookie;
  bucket->depth = event->sample.user_depth;
  bucket->chain = xrealloc (bucket->chain, size + 1);
  memcpy (bucket->chain, event->sample.user_chain, size);
  perf_deferred_release (deferred, event->tid);
}

void
perf_deferred_end (struct perf_deferred *deferred)
{
  for (size_t i = 0; i < DEFERRED_BUCKETS; i++)
    {
      struct deferred_bucket *bucket = &deferred->buckets[i];
      while (bucket->first != NULL)
	perf_deferred_release (deferred, bucket->first->tid);
      free (bucket->chain);
    }
}
