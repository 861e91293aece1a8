/* Completing the stacks whose copies were cut.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_WHOLE_H
#define PROFILE_WHOLE_H 1

#include "unwinder.h"

/* Both need UNWINDER to have a stitcher.  */

/* Complete or else learn from STACK, just unwound from a stack copy.  */
void whole_stack (struct unwinder *unwinder, struct stack *stack);

/* Take any event but a sample.  */
void whole_event (struct unwinder *unwinder, const struct event *event);

#endif /* whole.h */
