/* Follow a sample from its own stack copy to other stacks.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _OTHER_STACKS_H
#define _OTHER_STACKS_H 1

#include "walk/sample-format.h"

/* Store up to MAX frames of WALK, which has just begun, and return how many.
   Returns 0, with nothing stored, if OTHERS can add none, and -1 on error.  */
extern ssize_t __libdwfl_walk_others (struct sample_walk *walk,
				      const Dwfl_Other_Stacks *others,
				      Dwarf_Addr *pcs,
				      Dwfl_Frame_Detail *details, size_t max)
    internal_function;

#endif /* other-stacks.h */
