/* A thread on each CPU, which takes that from the thread just sampled.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_CPU_THREADS_H
#define PROFILE_LIVE_CPU_THREADS_H 1

#include "drain.h"

/* While DRAIN is in a hurry, each sample wakes the thread of its CPU, and that
   empties the rings before the sampled thread can change its stack.  */
struct cpu_threads;

/* Returns NULL if they cannot all be started.  */
struct cpu_threads *cpu_threads_start (struct drain *drain);

/* THREADS may be NULL.  None can be started again.  */
void cpu_threads_end (struct cpu_threads *threads);

/* Ask for the calling thread to run as soon as it wakes, however busy the
   machine is.  The threads that it starts inherit that.  */
void jump_the_queue (void);

#endif /* cpu-threads.h */
