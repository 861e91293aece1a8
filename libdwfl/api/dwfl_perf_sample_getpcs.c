/* Store the program counters of a perf sample.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "walk/sample-walk.h"

struct arrays
{
  Dwarf_Addr *pcs;
  Dwfl_Frame_Detail *details;
  size_t count;
};

static inline __attribute__ ((always_inline)) Dwfl_Stop_Reason
store (void *arg, size_t depth, Dwarf_Addr pc, Dwarf_Addr sp,
       Dwfl_Unwound_Source source, bool activation)
{
  struct arrays *arrays = arg;
  arrays->pcs[depth] = pc;
  if (arrays->details != NULL)
    arrays->details[depth] = (Dwfl_Frame_Detail){ sp, source, activation };
  arrays->count = depth + 1;
  return WALK_ON;
}

ssize_t
dwfl_perf_sample_getpcs (Dwfl *dwfl, const Dwfl_Perf_Sample *sample,
			 Dwarf_Addr *pcs, Dwfl_Frame_Detail *details,
			 size_t max)
{
  Dwfl_Perf_Sample resized;
  if (unlikely (sample->size != sizeof resized))
    {
      /* Without registers it fails below, and sets the stop reason.  */
      if (__libdwfl_sample_in (&resized, sample) != DWFL_E_NOERROR)
	resized = (Dwfl_Perf_Sample){ .regs = NULL };
      sample = &resized;
    }

  struct sample_walk walk;
  if (!__libdwfl_walk_begin (&walk, dwfl, sample))
    return -1;

  struct arrays arrays = { pcs, details, 0 };
  Dwfl_Stop_Reason stop
      = walk_frames (&walk, store, &arrays, MIN (max, (size_t) MAX_FRAMES));
  return stop == DWFL_STOP_ERROR ? -1 : (ssize_t) arrays.count;
}
