/* Reading machine code where there is no call frame information.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _EBLCODE_H
#define _EBLCODE_H 1

#include <gelf.h>
#include "eblframerule.h"

/* The code of one file, by the addresses in that file.  Its bytes are not
   to be trusted.  */
typedef struct
{
  /* Copy up to LEN bytes at ADDR to BUF, and return how many.  It stops at
     the end of the executable segment.  Neighbouring reads are cheap.  */
  size_t (*read) (void *arg, GElf_Addr addr, void *buf, size_t len);
  /* If CFI covers ADDR, store its rule in RULE and return true.  */
  bool (*cfi_rule) (void *arg, GElf_Addr addr, Ebl_Frame_Rule *rule);
  void *arg;

  /* The code was generated at run time.  It has no CFI_RULE, and need not keep
     to the ABI.  AT_CALLS is NULL, or the rule wherever it calls or jumps
     through a pointer.  */
  bool generated;
  const Ebl_Frame_Rule *at_calls;
} Ebl_Code;

typedef enum
{
  EBL_CALL_NONE,
  EBL_CALL_DIRECT,
  EBL_CALL_INDIRECT,
} Ebl_Call_Kind;

/* What an instruction has done to its frame.  */
typedef enum
{
  EBL_RAN_UNKNOWN, /* It has left the frame, or cannot be read.  */
  EBL_RAN_ON,	   /* The frame is as it is at the next instruction.  */
  EBL_RAN_JUMP,	   /* Nothing.  */
  EBL_RAN_CALL,	   /* It has only saved a return address.  */
} Ebl_Effect;

typedef struct ebl_code_reader
{
  /* Work out the rule at PC from the instructions alone, and return false
     if they leave any doubt.  PC is the next instruction to run: a return
     address unless ACTIVATION.  This also knows PLT entries, the return
     path of signal handlers and the start stubs of threads.  */
  bool (*frame_rule) (const Ebl_Code *code, GElf_Addr pc, bool activation,
		      Ebl_Frame_Rule *rule);

  /* Tell whether the instruction that ends at ADDR can be a call, and for a
     direct one store where it goes in *TARGET.  */
  Ebl_Call_Kind (*call_before) (const Ebl_Code *code, GElf_Addr addr,
				GElf_Addr *target);

  /* If the PLT entry at ADDR jumps through a slot of the GOT, store the
     slot's address in *SLOT and return true.  GOT is DT_PLTGOT.  */
  bool (*plt_slot) (const Ebl_Code *code, GElf_Addr addr, GElf_Addr got,
		    GElf_Addr *slot);

  /* Tell whether the function that starts at START is seen to reach as far
     as ADDR.  */
  bool (*in_function) (const Ebl_Code *code, GElf_Addr start, GElf_Addr addr);

  /* PC is in a function that can return to an exception's handler.  Tell
     whether it may have put the handler's registers, and its return address,
     in the place of those that it has saved.  */
  bool (*enters_handler) (const Ebl_Code *code, GElf_Addr pc);

  /* Tell whether PC is between a system call that starts a thread and the
     branch on its result, where both threads run the same instructions.  */
  bool (*after_clone) (const Ebl_Code *code, GElf_Addr pc);

  /* Tell what running the instruction at PC does, and where the next one is.
   */
  Ebl_Effect (*effect) (const Ebl_Code *code, GElf_Addr pc, GElf_Addr *next);

  /* Tell how far the frame pointer is above the stack pointer before the
     instruction that holds ADDR, in the function from START up to END.  This
     is NULL where no blocked thread needs it.  */
  bool (*fp_distance) (const Ebl_Code *code, GElf_Addr start, GElf_Addr end,
		       GElf_Addr addr, int32_t *distance);
} Ebl_Code_Reader;

extern const Ebl_Code_Reader x86_64_code_reader attribute_hidden;
extern const Ebl_Code_Reader i386_code_reader attribute_hidden;
extern const Ebl_Code_Reader aarch64_code_reader attribute_hidden;

#endif /* eblcode.h */
