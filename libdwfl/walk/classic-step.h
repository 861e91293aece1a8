/* Step a frame of an ordinary Dwfl by a cached row of CFI.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CLASSIC_STEP_H
#define _CLASSIC_STEP_H 1

#include "libdwflP.h"

/* Return the rule by which FRAME can be stepped, given CFI, one of MOD's, and
   PC in that.  Returns NULL if that is for handle_cfi.  */
extern const struct dwfl_rule *
__libdwfl_classic_step_rule (const Dwfl_Frame *frame, Dwfl_Module *mod,
			     Dwarf_CFI *cfi, Dwarf_Addr pc) internal_function;

/* Fill in the new FRAME->unwound by RULE.  This makes the same callbacks in
   the same order, and leaves the same error, as handle_cfi.  */
extern void __libdwfl_classic_step (Dwfl_Frame *frame,
				    const struct dwfl_rule *rule)
    internal_function;

#endif /* classic-step.h */
