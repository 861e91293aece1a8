/* Samples like the kernel's, which a program takes of itself.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef SNAPSHOT_H
#define SNAPSHOT_H 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* This needs only the C library, so it can be linked into any program.  */

struct snapshot
{
  uint64_t regs_mask; /* The preferred one of this machine.  */
  uint32_t n_regs;
  uint32_t abi;
  uint64_t regs[33];
  size_t stack_size;
  unsigned char stack[32768];
};

/* Fill SNAPSHOT from CONTEXT, the third argument of a signal handler.  */
extern void snapshot_from_context (struct snapshot *snapshot, void *context);

/* Fill SNAPSHOT with the calling thread, within a call of raise from here.
   This takes over SIGUSR2.  It exits with 77 on an unknown machine.  */
extern void snapshot_take (struct snapshot *snapshot);

/* The arguments of dwfl_perf_sample_getframes from STACK to ABI.  */
#define SNAPSHOT_ARGS(s)                                                      \
 (s)->stack, (s)->stack_size, (s)->regs, (s)->n_regs, (s)->regs_mask, (s)->abi

/* An initializer for a Dwfl_Perf_Sample of process PID.  */
#define SNAPSHOT_SAMPLE(s, process)                                           \
 {                                                                            \
  .size = sizeof (Dwfl_Perf_Sample), .pid = (process), .tid = (process),      \
  .stack = (s)->stack, .stack_size = (s)->stack_size, .regs = (s)->regs,      \
  .regs_mask = (s)->regs_mask, .n_regs = (s)->n_regs, .abi = (s)->abi         \
 }

#endif /* snapshot.h */
