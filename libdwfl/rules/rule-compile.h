/* Work out the unwind rule for an address in a file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _RULE_COMPILE_H
#define _RULE_COMPILE_H 1

#include "rules/rule.h"

/* With the lock of MOD's file held, answer LOOKUP for ADDR in that file.  */
extern Dwfl_Error
__libdwfl_compile_rule (Dwfl_Module *mod, Ebl *ebl, GElf_Addr addr,
			enum rule_lookup lookup, union rule_buffer *buffer)
    internal_function;

/* Likewise, but get only the packed rule of a frame, where a source has a
   quicker way to that.  Otherwise it is 0.  */
extern struct packed_range
__libdwfl_compile_packed (Dwfl_Module *mod, const Ebl_Perf_Arch *arch,
			  GElf_Addr pc, bool activation) internal_function;

#endif /* rule-compile.h */
