/* Stacks from the call chains that a recorder has unwound.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_CHAIN_H
#define PROFILE_CHAIN_H 1

#include "../common/stack.h"

/* Make STACK of the chain that came with its sample, and judge its end.  Its
   frames are stored in PCS and DETAILS, which have room for MAX.  */
void chain_stack (struct stack *stack, Dwarf_Addr *pcs,
		  Dwfl_Frame_Detail *details, size_t max);

#endif /* chain.h */
