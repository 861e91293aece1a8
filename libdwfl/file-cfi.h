/* The call frame information of a shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_CFI_H
#define _FILE_CFI_H 1

#include "shared-file.h"
#include "cfi.h"
#include "eblframerule.h"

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
   .eh_frame and then in .debug_frame.  ACTIVATION is false within a call.
   Besides transient errors, this returns DWFL_E_FILE_CHANGED.  */
extern Dwfl_Error __libdwfl_cfi_row (Dwfl_Module *mod, Ebl *ebl,
				     GElf_Addr addr, bool activation,
				     struct cfi_row *row) internal_function;

/* Likewise, but store in *FDEP the FDE that SOURCE has for ADDR, or NULL.  It
   may be put in BUFFER.  *CFIP gets the file's private CFI that it is from,
   which is changed by being read, and so must never be given to a module.  */
extern Dwfl_Error
__libdwfl_file_fde (Dwfl_Module *mod, Dwfl_Unwound_Source source,
		    GElf_Addr addr, struct dwarf_fde *buffer, Dwarf_CFI **cfip,
		    struct dwarf_fde **fdep) internal_function;

static inline struct dwarf_frame_register
frame_column (const Dwarf_Frame *frame, Dwarf_Word regno)
{
  if (regno < frame->nregs)
    return frame->regs[regno];
  return (struct dwarf_frame_register){ .rule = reg_unspecified };
}

#endif /* file-cfi.h */
