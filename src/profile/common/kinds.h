/* The words that samples and profiles have in common.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_KINDS_H
#define PROFILE_KINDS_H 1

/* What a thread is doing.  */
enum thread_state
{
  THREAD_RUNNING,
  THREAD_WAITING,   /* It gave up the CPU, and has not got it back.  */
  THREAD_PREEMPTED, /* The CPU was taken from it.  */
  N_THREAD_STATES
};

static inline const char *
state_name (enum thread_state state)
{
  return (state == THREAD_WAITING     ? "waiting"
	  : state == THREAD_PREEMPTED ? "preempted"
				      : "running");
}

/* Return what ends a stack that was in STATE, which is not running.  */
static inline const char *
state_frame (enum thread_state state)
{
  return state == THREAD_WAITING ? "[waiting]" : "[preempted]";
}

/* What a sample adds to its stack.  */
enum weight
{
  WEIGHT_DEFAULT, /* As suits the format.  */
  WEIGHT_SAMPLES, /* One.  */
  WEIGHT_EVENTS,  /* Its period.  */
};

enum function_kind
{
  FUNCTION_USER,
  FUNCTION_INLINED,
  FUNCTION_JIT,
  FUNCTION_KERNEL,
  FUNCTION_STOP, /* No function, but why a stack is incomplete.  */
};

#endif /* kinds.h */
