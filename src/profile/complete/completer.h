/* Completing stacks that are deeper than their sample's copy.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_COMPLETER_H
#define PROFILE_COMPLETER_H 1

#include "../common/stack.h"

/* A run has at most one completer, which owns all state of one method:

     bpf-copy.c   has the kernel copy the stack along with the sample
     late-read.c  reads it from the process just afterwards
     stitch.c     takes the callers from an earlier stack of the thread

   A method leaves out the hooks that it does not need.  */

/* The most stack that is fetched for one sample.  */
enum
{
  MAX_DEEP_COPY = 1 << 20
};

struct perf_event_header;
struct preemption;

/* The circumstances in which a sample is taken out of its ring.  */
struct capture
{
  void *attachment; /* From the SCREEN hook.  */
  size_t room;	    /* For so many bytes more than the sample has.  */
  size_t behind;    /* So many later records wait in its ring.  */
  bool stale;	    /* Those stand for much CPU time.  */
  struct preemption *preemption; /* Of the calling thread, or NULL.  */

  /* For the completer to set.  */
  bool hurry;	/* Take the next samples the moment that they come.  */
  bool certain; /* That is for a stack that is known to be deep.  */
  bool urgent;	/* Unwind this one soon, as there is much to learn from it.  */
};

struct completer
{
  /* Live, these are called as the rings are emptied, by one thread at a
     time.  */

  /* See each RECORD from a ring of CPU, in that ring's own order.  Returns
     false if it is meant for the completer alone.  */
  bool (*screen) (struct completer *completer, int cpu,
		  const struct perf_event_header *record, void **attachment);
  /* Add more stack to the sample EVENT.  That stays valid until the next
     call of CAPTURE or RELEASE.  */
  void (*capture) (struct completer *completer, struct event *event,
		   struct capture *capture);
  /* All samples that were screened have been captured or dropped.  */
  void (*release) (struct completer *completer);

  /* The rest are called by the thread that unwinds.  */

  /* Take each STACK that was unwound from a copy.  If it is cut and its
     callers are known, add them to PCS and DETAILS, which hold its frames and
     have room for MAX, and return the new depth.  Otherwise return 0.  */
  size_t (*complete) (struct completer *completer, const struct stack *stack,
		      Dwarf_Addr *pcs, Dwfl_Frame_Detail *details, size_t max);
  /* TID has ended, or names another thread or program from now on.  */
  void (*forget) (struct completer *completer, pid_t tid);
  void (*free) (struct completer *completer);

  /* How many stacks were left cut because their callers were in doubt.  */
  uint64_t doubtful;
};

/* Returns NULL after a message.  */
struct completer *stitch_new (void);

/* The samples hold up to COPY_SIZE bytes of stack, and have their times on
   CLOCK_MONOTONIC.  */
struct completer *late_read_new (size_t copy_size);

#endif /* completer.h */
