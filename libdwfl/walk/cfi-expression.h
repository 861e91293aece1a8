/* Evaluate the DWARF expressions of call frame information.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CFI_EXPRESSION_H
#define _CFI_EXPRESSION_H 1

#include "rules/rule.h"
#include "walk/frame-state.h"

/* Evaluate the expression at OFFSET in RULE's section.  CFA is pushed first
   unless it is NULL.  */
extern enum step_result __libdwfl_cfi_expression (
    const struct dwfl_rule *rule, int32_t offset, Dwarf_Addr bias,
    const struct step_memory *memory, const struct frame_state *state,
    const Dwarf_Addr *cfa, Dwarf_Word *result) internal_function;

#endif /* cfi-expression.h */
