/* The unwind rule at an address in generated code.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CODE_RULE_H
#define _CODE_RULE_H 1

#include "process/code-set.h"

/* Answer LOOKUP for ADDR in TRACKED's process, where no file is, or return
   OTHERWISE if no code is known there.  Returns NULL with the error set if
   memory is lacking.  */
extern const struct dwfl_rule *
__libdwfl_code_rule (struct dwfl_tracked *tracked, Ebl *ebl, Dwarf_Addr addr,
		     enum rule_lookup lookup,
		     const struct dwfl_rule *otherwise) internal_function;

#endif /* code-rule.h */
