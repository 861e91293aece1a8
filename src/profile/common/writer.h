/* The interface of the output formats.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_WRITER_H
#define PROFILE_WRITER_H 1

#include <stdio.h>
#include <time.h>
#include "gaps.h"
#include "kernel-modules.h"
#include "stack.h"

/* A quicker way to the running kernel's names than its list of them.  */
struct kernel_namer
{
  /* Return the symbol at ADDRESS and set *OFFSET, or return NULL.  The name is
     valid until the next call.  */
  const char *(*find) (struct kernel_namer *namer, uint64_t address,
		       uint64_t *offset);
};

/* What a writer may need to know of the run.  It outlives the writer.  */
struct writer_setup
{
  FILE *out;	     /* The caller checks it for errors and closes it.  */
  const char *title; /* The command or input that was profiled.  */
  bool inlines;	     /* Expand inlined calls.  */
  bool no_lines;     /* Otherwise, read no DWARF for source lines.  */
  enum weight weight;
  bool wall;	     /* The samples have states, and account for all time.  */
  bool live;	     /* The PIDs are those of this machine's /proc.  */
  bool this_machine; /* Files such as /tmp/perf-PID.map can be its own.  */
  bool this_kernel;  /* It ran on the kernel that runs now.  */
  struct kernel_namer *kernel_namer; /* Or NULL.  */
  /* A kernel symbol and the address that it had, if the recording says.  */
  const char *kernel_anchor;
  uint64_t kernel_anchor_address;
  const struct kernel_modules *kernel_modules; /* Or NULL.  */
  int64_t start_time; /* In nanoseconds since the epoch, or 0.  */
  clockid_t clock;    /* That of the events' times, or PERF_OWN_CLOCK.  */
  /* The header of the input, if that is a Sysprof stream.  */
  const unsigned char *sysprof_header;
  bool gathering;    /* The stacks also go into a profile.  */
  struct gaps *gaps; /* Where to count what has no name.  */
  struct jit *jit;   /* What is known of generated code.  */
};

/* Each format's own state starts with this.  */
struct writer
{
  /* Take any event but a sample, before the tracker hears of it.  May be
     NULL.  */
  void (*event) (struct writer *writer, const struct event *event);
  void (*stack) (struct writer *writer, const struct stack *stack);
  /* Write what is left, and free WRITER.  */
  void (*finish) (struct writer *writer);
};

#endif /* writer.h */
