/* What the two ways of completing a cut stack have in common.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _STITCH_H
#define _STITCH_H 1

#include <system.h>
#include "libdwflP.h"

/* How many of a cut stack's outermost frames must agree, in pc and sp, with
   the stack that is to complete it.  The sampled frame is never one of them,
   since its pc is not on the stack.  */
#define OVERLAP 4

#endif /* stitch.h */
