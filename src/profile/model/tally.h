/* Counting the distinct stacks, for the formats that sum up a profile.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_TALLY_H
#define PROFILE_TALLY_H 1

#include "../names/names.h"

/* What tells two stacks apart.  Each includes those before it.  */
enum tally_detail
{
  TALLY_FUNCTIONS, /* And the thread's name.  */
  TALLY_THREADS,   /* And whether the stack was inferred.  */
  TALLY_LOCATIONS,
};

struct thread
{
  uint32_t comm; /* A text.  */
  pid_t pid;	 /* These are 0 for TALLY_FUNCTIONS.  */
  pid_t tid;
};

struct tally_key
{
  uint32_t thread;
  uint32_t inferred;
  /* Functions, or locations for TALLY_LOCATIONS, innermost first.  In an
     incomplete stack the last one says why.  */
  uint32_t frames[];
};

struct tally_sum
{
  uint64_t samples;
  uint64_t events; /* The sum of their periods.  */
};

/* One distinct stack.  */
struct tally_row
{
  const struct tally_key *key;
  size_t depth;
  const struct tally_sum *sum;
  /* Once sorted: of its thread and then its frames, outermost first, so many
     rank as those of the row before it.  */
  size_t common;
};

struct tally
{
  struct writer writer;
  void (*write) (struct tally *tally, FILE *out);
  enum tally_detail detail;
  struct names names;
  struct intern threads; /* The keys are struct thread.  */
  struct intern stacks;	 /* From struct tally_key to struct tally_sum.  */
  struct ids key;

  uint32_t title; /* A text.  */
  struct tally_sum total;
  uint64_t incomplete, inferred; /* Samples.  */
  uint64_t lost;		 /* Records.  */
  uint64_t first_time, last_time;

  /* Of the samples' counter.  */
  uint32_t counter_name; /* A text.  */
  bool nanoseconds;
  bool timelike;
  uint64_t period;
};

/* Return a writer that counts stacks, and calls WRITE at the end.  */
struct writer *tally_writer_new (const struct writer_setup *setup,
				 enum tally_detail detail,
				 void (*write) (struct tally *, FILE *));

static inline struct tally_row
tally_row (const struct tally *tally, uint32_t id)
{
  size_t size = intern_size (&tally->stacks, id) - sizeof (struct tally_key);
  return (struct tally_row){ intern_key (&tally->stacks, id),
			     size / sizeof (uint32_t),
			     intern_value (&tally->stacks, id), 0 };
}

/* Return whether TALLY's stacks are weighed by events, not by samples.  */
static inline bool
tally_by_events (const struct tally *tally)
{
  return tally->names.setup->weight != WEIGHT_SAMPLES;
}

static inline uint64_t
tally_weight (const struct tally *tally, const struct tally_sum *sum)
{
  return tally_by_events (tally) ? sum->events : sum->samples;
}

static inline const struct thread *
tally_thread (const struct tally *tally, uint32_t id)
{
  return intern_key (&tally->threads, id);
}

/* Return all rows in a malloc'd array, sorted from the outermost frame
   inward, a stack before those that extend it.  FUNCTION_RANK has the rank of
   each function.  THREAD_RANK, unless NULL, has that of each thread, which
   then decides first.  */
struct tally_row *tally_sort (const struct tally *tally,
			      const uint32_t *thread_rank,
			      const uint32_t *function_rank);

/* Return a malloc'd array of the alphabetical rank of each of the COUNT
   STRINGS.  Equal strings have the same rank.  */
uint32_t *rank_strings (const char *const *strings, size_t count);

#endif /* tally.h */
