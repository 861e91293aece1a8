/* Instructions of any machine, reduced to what moves a frame.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CODE_INSN_H
#define _CODE_INSN_H 1

#include "eblcode.h"

/* Registers go by their DWARF numbers.  */
#define CODE_REGS 32
#define CODE_NO_REG CODE_REGS
#define CODE_BIT(reg) ((uint32_t) (UINT64_C (1) << (reg)))

typedef enum
{
  CODE_CONST, /* REG = IMM */
  CODE_MOVE,  /* REG = BASE + IMM */
  CODE_INDEX, /* REG += BASE * IMM */
  CODE_LOAD,  /* REG = [BASE + IMM] */
  CODE_STORE, /* [BASE + IMM] = REG */
} Code_Op_Kind;

/* An operation on whole words.  CODE_NO_REG reads as an unknown value.  */
typedef struct
{
  uint8_t kind;
  uint8_t reg;
  uint8_t base;
  int32_t imm;
} Code_Op;

typedef enum
{
  CODE_NEXT,
  CODE_PADDING, /* Does nothing, and may lie between functions.  */
  CODE_SYSCALL,
  CODE_BRANCH,	      /* To TARGET or the next instruction.  */
  CODE_JUMP,	      /* To TARGET.  */
  CODE_JUMP_INDIRECT, /* Within the function or out of it.  */
  CODE_TAIL_CALL,     /* With EXTRA bytes pushed for the dynamic linker.  */
  CODE_CALL,	      /* To TARGET.  */
  CODE_CALL_INDIRECT,
  CODE_RETURN, /* Also removes EXTRA bytes of arguments.  */
  CODE_STOP,   /* A trap, or nothing that we know.  */
} Code_Flow;

typedef struct
{
  Code_Flow flow;
  GElf_Addr next;
  GElf_Addr target;
  uint16_t extra;
  bool resets_frame; /* Aligns the stack, or clears the link register.  */
  bool landing;	     /* Marks where an indirect jump or call may go.  */
  uint8_t nops;
  Code_Op ops[4];
  uint32_t clobbers; /* The registers that are unknown after OPS.  */
} Code_Insn;

typedef struct code_machine Code_Machine;

/* A file's code, and the bytes last read from it.  */
typedef struct
{
  const Code_Machine *machine;
  const Ebl_Code *code;
  GElf_Addr start;
  size_t size;
  uint8_t bytes[128];
} Code_Text;

struct code_machine
{
  uint8_t word;	      /* In bytes.  */
  uint8_t insn_align; /* Likewise.  */
  uint8_t sp;
  uint8_t fp;
  uint8_t link;	       /* CODE_NO_REG if calls push the return address.  */
  uint8_t syscall_reg; /* Holds the number of a system call.  */
  uint8_t sys_exit;
  uint8_t sys_exit_group;
  bool stack_arguments; /* Most calls have their arguments pushed.  */
  uint32_t saved;	/* The callee-saved registers.  */
  uint32_t realign; /* Where GCC may keep the CFA as it realigns a stack.  */

  /* Fill in INSN, which is zeroed, from the instruction at ADDR.  */
  void (*lift) (Code_Text *text, GElf_Addr addr, Code_Insn *insn);
  /* Recognize the code that is returned to though it made no call.  */
  bool (*trampoline_rule) (Code_Text *text, GElf_Addr pc,
			   Ebl_Frame_Rule *rule);
  Ebl_Call_Kind (*call_before) (const Ebl_Code *code, GElf_Addr addr,
				GElf_Addr *target);
};

/* Return the bytes at ADDR, valid until the next use of TEXT.  *SIZE is how
   many are wanted, at most 32, and is lowered if the code ends sooner.  */
static inline const uint8_t *
code_bytes (Code_Text *text, GElf_Addr addr, size_t *size)
{
  GElf_Addr skip = addr - text->start;
  if (skip > text->size || text->size - skip < *size)
    {
      text->start = addr;
      text->size = text->code->read (text->code->arg, addr, text->bytes,
				     sizeof text->bytes);
      skip = 0;
      if (text->size < *size)
	*size = text->size;
    }
  return text->bytes + skip;
}

static inline uint32_t
code_le32 (const uint8_t *p)
{
  return p[0] | p[1] << 8 | p[2] << 16 | (uint32_t) p[3] << 24;
}

static inline void
code_lift (Code_Text *text, GElf_Addr addr, Code_Insn *insn)
{
  *insn = (Code_Insn){ .flow = CODE_NEXT };
  text->machine->lift (text, addr, insn);
}

static inline bool
code_is_call (const Code_Insn *insn)
{
  return insn->flow == CODE_CALL || insn->flow == CODE_CALL_INDIRECT;
}

static inline void
code_emit (Code_Insn *insn, Code_Op_Kind kind, unsigned int reg,
	   unsigned int base, int32_t imm)
{
  insn->ops[insn->nops++] = (Code_Op){ kind, reg, base, imm };
}

/* The frame_rule of every Ebl_Code_Reader.  */
extern bool code_frame_rule (const Code_Machine *machine, const Ebl_Code *code,
			     GElf_Addr pc, bool activation,
			     Ebl_Frame_Rule *rule) attribute_hidden;

/* The in_function of every Ebl_Code_Reader.  */
extern bool code_in_function (const Code_Machine *machine,
			      const Ebl_Code *code, GElf_Addr start,
			      GElf_Addr addr) attribute_hidden;

/* Ebl_Code_Reader's enters_handler.  */
extern bool code_enters_handler (const Code_Machine *machine,
				 const Ebl_Code *code, GElf_Addr pc)
    attribute_hidden;

/* Ebl_Code_Reader's after_clone.  */
extern bool code_after_clone (const Code_Machine *machine,
			      const Ebl_Code *code, GElf_Addr pc)
    attribute_hidden;

/* Ebl_Code_Reader's effect.  */
extern Ebl_Effect code_effect (const Code_Machine *machine,
			       const Ebl_Code *code, GElf_Addr pc,
			       GElf_Addr *next) attribute_hidden;

/* Ebl_Code_Reader's fp_distance.  */
extern bool code_fp_distance (const Code_Machine *machine,
			      const Ebl_Code *code, GElf_Addr start,
			      GElf_Addr end, GElf_Addr addr, int32_t *distance)
    attribute_hidden;

/* Make RULE, which is zeroed, the one at PC if the function there is seen to
   keep a frame record.  It does not give the other saved registers.  */
extern bool code_record_rule (Code_Text *text, GElf_Addr pc, bool activation,
			      Ebl_Frame_Rule *rule) attribute_hidden;

/* Whether PC is in the stub that starts a program or a thread.  */
extern bool code_in_start_stub (Code_Text *text, GElf_Addr pc, bool activation)
    attribute_hidden;

/* Whether CALL goes to a function that is seen to return, and is not seen to
   make calls.  Only for such a one may a compiler leave the stack unaligned.
   *POPPED is the size of the arguments that the callee removes, if known.
   Lowers *BUDGET by the number of instructions read.  */
extern bool code_calls_leaf (Code_Text *text, const Code_Insn *call,
			     int *budget, uint16_t *popped) attribute_hidden;

/* Make RULE that of a signal frame, with the registers in the NREGS words
   from OFFSET above the stack pointer.  REGS names them in that order.  The
   program counter is PC_INDEX words from the first.  */
extern void code_signal_rule (const Code_Machine *machine, int32_t offset,
			      const uint8_t *regs, size_t nregs,
			      size_t pc_index, Ebl_Frame_Rule *rule)
    attribute_hidden;

#endif /* code_insn.h */
