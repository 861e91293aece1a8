/* Find out how to read a perf sample, and begin a walk through it.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _SAMPLE_FORMAT_H
#define _SAMPLE_FORMAT_H 1

#include "walk/rule-step.h"

#define MAX_FRAMES 65536

/* Not a reason to stop.  */
#define WALK_ON ((Dwfl_Stop_Reason) -1)

/* The walk keeps just pc, sp and fp, which is all that packed rules need.  The
   state with all registers is brought up to it only for another kind of rule,
   or when a callback asks for a register.  */
struct sample_walk
{
  struct dwfl_tracked *tracked;
  Ebl *ebl;
  const Dwarf_Word *regs;
  struct step_memory memory;

  bool has_state;
  size_t state_depth; /* Of the frame that STATE is, from 0.  */
  struct frame_state state;
};

/* Check SAMPLE and set up WALK for it.  Returns false with the error set,
   which for a null DWFL it is already.  */
extern bool __libdwfl_walk_begin (struct sample_walk *walk, Dwfl *dwfl,
				  const Dwfl_Perf_Sample *sample)
    internal_function;

/* Copy the caller's SAMPLE into our version of it, TO.  */
extern Dwfl_Error __libdwfl_sample_in (Dwfl_Perf_Sample *to,
				       const Dwfl_Perf_Sample *sample)
    internal_function;

#endif /* sample-format.h */
