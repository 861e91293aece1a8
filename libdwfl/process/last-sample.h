/* What a process's last sample leaves for the walk through its next.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _LAST_SAMPLE_H
#define _LAST_SAMPLE_H 1

#include "libdwflP.h"
#include "eblperf.h"

/* How to read samples of one shape.  */
struct sample_format
{
  uint64_t regs_mask;
  uint32_t n_regs;
  uint32_t abi;
  GElf_Half machine;
  Ebl *ebl;
  const Ebl_Perf_Arch *arch; /* NULL until there has been a sample.  */
  Ebl_Perf_Layout layout;
};

#endif /* last-sample.h */
