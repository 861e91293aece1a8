/* Crossing generated code whose frame size only the stack shows.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_HIDDEN_FRAME_H
#define PROFILE_HIDDEN_FRAME_H 1

#include "../runtimes/runtime.h"

/* STACK is incomplete.  If it ends in such code, try each size that the
   runtime proposes, by having WALK unwind it again with ARG.  Returns false if
   WALK does.  */
bool cross_hidden_frame (struct gaps *gaps, struct stack *stack,
			 bool (*walk) (void *arg, struct stack *stack),
			 void *arg);

#endif /* hidden-frame.h */
