/* Work out the unwind rule for an address in generated code.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _RULE_GENERATED_H
#define _RULE_GENERATED_H 1

#include "eblcode.h"
#include "rules/rule.h"

/* Store in BUFFER the answer to LOOKUP for ADDR in CODE, whose bytes come from
   the READ and ARG of READER.  Nothing that CODE points to is used once that
   has been called.  Returns false for lack of memory.  */
extern bool __libdwfl_generated_rule (const Dwfl_Code *code, Ebl_Code reader,
				      Ebl *ebl, GElf_Addr addr,
				      enum rule_lookup lookup,
				      union rule_buffer *buffer)
    internal_function;

#endif /* rule-generated.h */
