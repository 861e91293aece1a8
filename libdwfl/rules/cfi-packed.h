/* Read a packed rule straight from call frame information.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CFI_PACKED_H
#define _CFI_PACKED_H 1

#include "rules/rule-packed.h"

/* With the lock of MOD's file held, read the packed rule for ADDR, an address
   in that file, straight from .eh_frame.  ACTIVATION is false within a call.
   The rule is what __libdwfl_compile_rule would arrive at, or 0 if it takes
   that to tell.  */
extern struct packed_range
__libdwfl_cfi_packed (Dwfl_Module *mod, const Ebl_Perf_Arch *arch,
		      GElf_Addr addr, bool activation) attribute_hidden;

#endif /* cfi-packed.h */
