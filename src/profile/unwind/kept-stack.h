/* A copy of a stack's frames, which outlasts its sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_KEPT_STACK_H
#define PROFILE_KEPT_STACK_H 1

#include "../common/stack.h"

struct kept_stack;

/* Returns memory for the caller to free.  */
struct kept_stack *stack_keep (const struct stack *stack);

/* Likewise for a stack whose user frames are unknown, and that has DEPTH in
   KERNEL_CHAIN.  */
struct kept_stack *stack_make (const uint64_t *kernel_chain, size_t depth);

/* Give the frames of KEPT to STACK, and to SAMPLE, which is that of STACK.  */
void stack_restore (const struct kept_stack *kept, struct stack *stack,
		    struct sample *sample);

/* Return whether MAPPING has taken the place of any of KEPT's code.  */
bool stack_outdated (const struct kept_stack *kept,
		     const Dwfl_Mapping *mapping);

#endif /* kept-stack.h */
