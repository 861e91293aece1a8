/* The cached rows of CFI of an ordinary Dwfl's modules.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CLASSIC_RULES_H
#define _CLASSIC_RULES_H 1

#include "rules/rule.h"

/* Return the row for ADDR in CFI, one of MOD's, as __libdwfl_literal_rule
   gives it for NREGS registers.  Returns NULL if it is for libdw to say what
   is there.  This sets no error.  */
extern const struct dwfl_rule *
__libdwfl_classic_rule (Dwfl_Module *mod, Dwarf_CFI *cfi, Dwarf_Addr addr,
			size_t nregs) internal_function;

#endif /* classic-rules.h */
