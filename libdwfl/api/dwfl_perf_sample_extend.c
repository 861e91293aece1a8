/* Complete a cut stack from memory that was read after the sample.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "walk/sample-format.h"
#include "walk/stitch.h"

size_t
dwfl_perf_sample_extend (Dwfl *dwfl, const Dwfl_Perf_Sample *sample,
			 void *later, size_t later_size, Dwarf_Addr *pcs,
			 Dwfl_Frame_Detail *details, size_t depth, size_t max)
{
  Dwfl_Perf_Sample whole;
  if (dwfl == NULL || __libdwfl_sample_in (&whole, sample) != DWFL_E_NOERROR
      || depth <= OVERLAP || later_size <= whole.stack_size)
    return 0;

  /* A frame's pc is kept in its callee's part of the stack.  With only the
     bytes below that taken from the sample, unwinding arrives at the overlap
     only if the later memory has it too.  */
  size_t at = depth - OVERLAP;
  Dwarf_Addr inner = details[at - 1].sp - details[0].sp;
  if (inner > whole.stack_size)
    return 0;
  memcpy (later, whole.stack, inner);

  Dwarf_Addr overlap_pcs[OVERLAP];
  Dwarf_Addr overlap_sps[OVERLAP];
  for (size_t i = 0; i < OVERLAP; i++)
    {
      overlap_pcs[i] = pcs[at + i];
      overlap_sps[i] = details[at + i].sp;
    }

  whole.size = sizeof whole;
  whole.stack = later;
  whole.stack_size = later_size;
  ssize_t count = dwfl_perf_sample_getpcs (dwfl, &whole, pcs, details, max);
  bool agrees = (count >= (ssize_t) depth
		 && dwfl_perf_sample_stop_reason (dwfl) == DWFL_STOP_COMPLETE);
  for (size_t i = 0; agrees && i < OVERLAP; i++)
    agrees = pcs[at + i] == overlap_pcs[i]
	     && details[at + i].sp == overlap_sps[i];
  if (agrees)
    return count;

  /* Bring back the sample's own frames and stop reason.  */
  dwfl_perf_sample_getpcs (dwfl, sample, pcs, details, max);
  return 0;
}
