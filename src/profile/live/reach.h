/* Reading from a process the stack that lies beyond a sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_REACH_H
#define PROFILE_LIVE_REACH_H 1

#include "../common/stack.h"

/* The stack has to be read at once, long before the sample is unwound and it
   is known whether there was a need.  So unwinding leaves a hint of where
   each thread's stack ends, for the samples that follow.  */
struct reach;

/* The most that is read for one sample.  */
enum
{
  MAX_REACH = 1 << 20
};

/* The kernel copies up to COPY_SIZE bytes for a sample.  */
struct reach *reach_new (size_t copy_size);
void reach_free (struct reach *reach);

/* Return how many bytes from its stack pointer up are worth reading for
   SAMPLE.  That is MAX_REACH if there is no hint.  */
size_t reach_wanted (struct reach *reach, const Dwfl_Perf_Sample *sample);

/* Read up to *SIZE such bytes, and set *SIZE to how many there were.  They
   stay valid until the next call.  */
void *reach_read (struct reach *reach, const Dwfl_Perf_Sample *sample,
		  size_t *size);

/* Learn from STACK.  One other thread may call this.  */
void reach_learn (struct reach *reach, const struct stack *stack);

#endif /* reach.h */
