/* Stacks from the call chains that a recorder has unwound.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_CHAIN_H
#define PROFILE_CHAIN_H 1

#include "unwinder.h"

/* Make STACK of the chain that came with its sample, and judge its end.  */
void chain_stack (struct unwinder *unwinder, struct stack *stack);

#endif /* chain.h */
