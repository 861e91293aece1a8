/* Let dwfl_thread_getframes step by a tracker's rules.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _TRACKED_UNWIND_H
#define _TRACKED_UNWIND_H 1

#include "libdwflP.h"

/* Give FRAME, of a tracked Dwfl, its caller as __libdwfl_frame_unwind does, or
   return false.  Then *HAS_CFI is cleared if there is surely no CFI.  */
extern bool __libdwfl_tracked_step (Dwfl_Frame *frame, bool *has_cfi)
    internal_function;

#endif /* tracked-unwind.h */
