/* The counts that are printed at the end of a run.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SUMMARY_H
#define PROFILE_SUMMARY_H 1

#include "../common/intern.h"
#include "../common/source.h"

enum stack_origin
{
  FROM_COPY,	      /* Unwound by us, or all in the kernel.  */
  FROM_UNUSABLE_COPY, /* Its registers are not ones that we can start from.  */
  FROM_CHAIN,	      /* Unwound by the recorder.  */
  FROM_ADDRESS,	      /* Recorded without a stack.  */
  N_ORIGINS
};

struct counter_total
{
  const struct counter *counter;
  uint64_t samples;
  bool shown;
};

/* It starts as zero, but for STITCHING.  */
struct summary
{
  bool stitching;
  bool lacked_descriptors;
  uint64_t samples; /* Those that were written.  */
  uint64_t processes;
  uint64_t filtered;
  uint64_t lost;
  uint64_t inferred;
  uint64_t stops[DWFL_STOP_CALLBACK];
  uint64_t origins[N_ORIGINS];

  /* Of the truncated stacks with a copy, those for whose rest we had no room,
     those whose copy was as large as it could be, and the others.  */
  uint64_t crowded_copies;
  uint64_t full_copies;
  uint64_t short_copies;
  size_t largest_full_copy;
  /* How many stacks ended in each file, in each runtime's generated code, in
     Go's runtime, and in no mapping.  */
  struct intern missing_files;
  struct intern bare_files;
  uint64_t generated[N_RUNTIMES];
  uint64_t go_switches;
  uint64_t unmapped;
  struct gaps gaps;

  /* With --wall, in nanoseconds: all time, what of it has another
     sample's stack, and what of that off the CPU has none.  */
  uint64_t times[N_THREAD_STATES];
  uint64_t borrowed_time;
  uint64_t stackless_time;

  /* Other than for a file that no server has, and the last one's errno.  */
  uint64_t failed_downloads;
  int download_error;

  struct counter_total *counters; /* By index.  */
  size_t n_counters;
};

/* Count a sample of COUNTER, which is to be SHOWN or not.  */
void summary_count_counter (struct summary *summary,
			    const struct counter *counter, bool shown);

/* Count STACK, which may be the FIRST of its process.  */
void summary_count_stack (struct summary *summary, const struct stack *stack,
			  enum stack_origin origin, bool first);

/* Count the time that STACK stands for, with --wall.  */
void summary_count_time (struct summary *summary, const struct stack *stack);

/* Return all time that was counted so.  */
uint64_t summary_time (const struct summary *summary);

/* Print SUMMARY of a run in which FILES were opened.  */
void summary_print (const struct summary *summary, uint64_t files);

void summary_free (struct summary *summary);

/* Return COUNT as a percentage of SUMMARY's samples.  */
static inline double
summary_share (const struct summary *summary, uint64_t count)
{
  return 100.0 * (double) count / (double) summary->samples;
}

#endif /* summary.h */
