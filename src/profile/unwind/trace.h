/* What --verbose and --debug print.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_TRACE_H
#define PROFILE_TRACE_H 1

#include "../common/stack.h"
#include "threads.h"

/* Print a line on STACK, and with FRAMES one on each of its frames.  */
void trace_stack (const struct stack *stack, bool frames);

/* Print the totals of the process whose main thread is LEADER.  */
void trace_process (const struct thread *leader);

#endif /* trace.h */
