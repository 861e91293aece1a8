/* Unwind a perf sample with what else was recorded of its thread's stacks.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "util/sized-struct.h"
#include "walk/other-stacks.h"

ssize_t
dwfl_perf_sample_follow (Dwfl *dwfl, const Dwfl_Perf_Sample *sample,
			 const Dwfl_Other_Stacks *others, Dwarf_Addr *pcs,
			 Dwfl_Frame_Detail *details, size_t max)
{
  if (dwfl == NULL)
    return -1;
  Dwfl_Perf_Sample our_sample;
  Dwfl_Other_Stacks ours;
  Dwfl_Stop_Reason before
      = dwfl->tracked != NULL ? dwfl->tracked->stop : DWFL_STOP_ERROR;
  struct sample_walk walk;
  if (tracker_result (__libdwfl_sample_in (&our_sample, sample)
			  ?: __libdwfl_sized_in (&ours, sizeof ours,
						 sizeof ours.size, others))
	  != 0
      || !__libdwfl_walk_begin (&walk, dwfl, &our_sample))
    return -1;
  if ((ours.copies == NULL && ours.n_copies != 0)
      || (ours.chain == NULL && ours.chain_depth != 0))
    return tracker_result (DWFL_E_INVALID_ARGUMENT);

  dwfl->tracked->stop = before;
  return __libdwfl_walk_others (&walk, &ours, pcs, details,
				MIN (max, (size_t) MAX_FRAMES));
}
