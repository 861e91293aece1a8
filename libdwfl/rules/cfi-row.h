/* Turn a row of call frame information into a frame rule.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CFI_ROW_H
#define _CFI_ROW_H 1

#include "rules/file-cfi.h"
#include "rules/rule.h"

/* A register counts as popped for at most so many rows.  */
#define EPILOGUE_ROWS 32

/* What the CFI says about an address.  */
struct cfi_row
{
  /* DWFL_UNWOUND_NONE if nothing, and then the rest is not set.  */
  Dwfl_Unwound_Source source;
  bool usable; /* RULE leads somewhere, or says that nothing does.  */
  Ebl_Frame_Rule rule;
  GElf_Addr function_start; /* The range of the FDE.  */
  GElf_Addr function_end;
  const unsigned char *section; /* That the rule's expressions are in.  */
  size_t section_size;
};

/* With the lock of MOD's file held, look up ADDR, an address in that file, in
   the CFI from SOURCE.  ACTIVATION is false within a call.  Errors are as for
   __libdwfl_file_fde.  */
extern Dwfl_Error __libdwfl_cfi_row (Dwfl_Module *mod,
				     Dwfl_Unwound_Source source, Ebl *ebl,
				     GElf_Addr addr, bool activation,
				     struct cfi_row *row) internal_function;

/* Likewise for ADDR in the unwind table of CODE.  */
extern Dwfl_Error __libdwfl_code_row (const Dwfl_Code *code, Ebl *ebl,
				      GElf_Addr addr, bool activation,
				      struct cfi_row *row) internal_function;

static inline struct dwarf_frame_register
frame_column (const Dwarf_Frame *frame, Dwarf_Word regno)
{
  if (regno < frame->nregs)
    return frame->regs[regno];
  return (struct dwarf_frame_register){ .rule = reg_unspecified };
}

/* Make the zeroed RULE say just what FRAME does of the first NREGS registers,
   taking nothing as implied.  RULE->regs has those that go by the CFA, in
   order, and RULE->pc.regno is the one with the return address.  Returns false
   if one is found some other way, or the rule does not fit.  */
extern bool __libdwfl_literal_rule (const Dwarf_Frame *frame, size_t nregs,
				    struct dwfl_rule *rule) internal_function;

#endif /* cfi-row.h */
