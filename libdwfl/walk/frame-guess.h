/* Cross code that has no unwind rule, by its frame pointer.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FRAME_GUESS_H
#define _FRAME_GUESS_H 1

#include "walk/sample-format.h"

/* Whether a call could have left PC, as found without CFI, on the stack.  */
extern Dwfl_Stop_Reason __libdwfl_check_return (struct sample_walk *walk,
						Dwarf_Addr pc)
    internal_function;

/* Make STATE its caller's by the frame pointer, if that is beyond doubt.  */
extern Dwfl_Stop_Reason __libdwfl_guess_step (struct sample_walk *walk,
					      struct frame_state *state)
    internal_function;

#endif /* frame-guess.h */
