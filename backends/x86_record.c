/* The rule of an x86_64 function that begins by making a frame record.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <string.h>
#include "x86_decode.h"

/* Programs that do without CFI mostly keep frame pointers, and can be huge.
   Following every path to a return would take most of the time of a profile.
   Where a function's start is plain to see, reading straight from there to the
   address is enough to show that they belong together.  */

#define LOOK_BACK 8192
#define CHUNK 256
#define FUNCTION_ALIGN 16
#define INT3 0xcc
/* push %rbp; mov %rsp,%rbp */
#define PROLOGUE "\x55\x48\x89\xe5"
#define PROLOGUE_SIZE (sizeof PROLOGUE - 1)
/* rbx, and r12 to r15, which DWARF numbers as instructions do.  */
#define SAVED 0xf008u
#define DWARF_FP 6
#define DWARF_SP 7

/* The code from LOOK_BACK before an aligned address, as far as it is read.  */
typedef struct
{
  GElf_Addr base;
  uint8_t bytes[LOOK_BACK + 2 * FUNCTION_ALIGN];
} Window;

/* Whether the aligned CODE follows the end of another function.  */
static bool
follows_end (const uint8_t *code)
{
  /* ret; ud2; call or jmp */
  return (code[-1] == INT3 || code[-1] == 0xc3
	  || (code[-2] == 0x0f && code[-1] == 0x0b)
	  || (code[-5] & 0xfe) == 0xe8);
}

/* Return where in WINDOW the nearest prologue starts, or 0.  LAST is the last
   place that can be in the function.  */
static size_t
find_prologue (const Ebl_Code *code, Window *window, size_t last)
{
  for (size_t at = LOOK_BACK; at > 0; at -= FUNCTION_ALIGN)
    {
      uint8_t *start = window->bytes + at;
      if (at % CHUNK == 0
	  && code->read (code->arg, window->base + at - CHUNK, start - CHUNK,
			 CHUNK)
		 != CHUNK)
	break;
      if (at <= last && memcmp (start, PROLOGUE, PROLOGUE_SIZE) == 0)
	return follows_end (start) ? at : 0;
      if (at <= last && start[-1] == INT3 && start[-2] == INT3)
	break;
    }
  return 0;
}

/* What is known after reading up to some place.  */
typedef struct
{
  size_t reach;	    /* The function goes on at least to here.  */
  bool has_switch;  /* Or further, by a jump table.  */
  bool in_prologue; /* It has done little but push.  */
  bool may_end;	    /* Only padding has followed a call or a jump.  */
  bool left;	    /* It has begun an epilogue.  */
  uint32_t lowered; /* How far the stack has been, since the last call.  */
  uint32_t pushed;  /* The saved registers that the prologue has pushed.  */
  uint32_t touched; /* Those that are changed or put elsewhere.  */
  int32_t slots[16];
} Sweep;

/* Note what INSN does to the stack and the registers.  Return false if it puts
   the frame pointer to another use.  */
static bool
follow_data (Sweep *sweep, const X86_Insn *insn)
{
  /* Most instructions name no register that matters.  */
  unsigned int opcode = insn->map == 0 ? insn->opcode : 0;
  uint32_t named = CODE_BIT (insn->reg)
		   | CODE_BIT (insn->memory ? 0 : insn->base)
		   | CODE_BIT (insn->vvvv);
  uint32_t watched = (CODE_BIT (X86_SP) | CODE_BIT (X86_BP)
		      | CODE_BIT (X86_NONE) | (SAVED & ~sweep->pushed));
  sweep->may_end = false;
  if ((named & watched) == 0 && opcode != 0xff)
    return true;

  bool stores;
  uint32_t written = x86_written (insn, &stores);
  if ((opcode & 0xf8) == 0x50)
    {
      unsigned int reg = (opcode & 7) | (insn->rex & 1) << 3;
      uint32_t bit = CODE_BIT (reg) & SAVED & ~sweep->pushed;
      sweep->lowered += 8;
      if (sweep->in_prologue && (bit & ~sweep->touched) != 0)
	{
	  sweep->pushed |= bit;
	  sweep->slots[reg] = -16 - (int32_t) sweep->lowered;
	}
      written = bit;
    }
  else if (opcode == 0x68 || opcode == 0x6a
	   || (opcode == 0xff && (insn->reg & 7) == 6))
    sweep->lowered += 8;
  else if (opcode == 0x89 && stores)
    written = CODE_BIT (insn->reg) & SAVED;
  else if (opcode == 0xc9
	   || ((opcode & 0xf8) == 0x58
	       && (written & (SAVED | CODE_BIT (X86_BP)))))
    {
      /* leave, or pop */
      sweep->left = true;
      written = 0;
    }
  else if (written & CODE_BIT (X86_SP))
    {
      sweep->in_prologue = false;
      if ((opcode & 0xfd) == 0x81 && (insn->reg & 7) == 5) /* sub */
	sweep->lowered += insn->imm;
      else if ((opcode & 0xfd) == 0x81 && (insn->reg & 7) == 4) /* and */
	sweep->lowered = 0;
    }
  sweep->touched |= written;
  return (written & CODE_BIT (X86_BP)) == 0;
}

static Code_Flow
flow_of (const X86_Insn *insn)
{
  if (insn->map == 1 && !insn->vex)
    switch (insn->opcode)
      {
      case 0x80 ... 0x8f:
	return CODE_BRANCH;
      case 0x1f:
	return CODE_PADDING;
      case 0x0b:
      case 0xb9:
	return CODE_STOP;
      }
  switch (insn->map == 0 ? insn->opcode : 0)
    {
    case 0x70 ... 0x7f:
      return CODE_BRANCH;
    case 0xe9:
    case 0xeb:
      return CODE_JUMP;
    case 0x90:
      return CODE_PADDING;
    case 0xe8:
      return CODE_CALL;
    case 0xc2:
    case 0xc3:
    case 0xf4:
    case INT3:
      return CODE_STOP;
    case 0xff:
      return (insn->reg == 2   ? CODE_CALL
	      : insn->reg == 4 ? CODE_JUMP_INDIRECT
			       : CODE_NEXT);
    default:
      return CODE_NEXT;
    }
}

/* Note where INSN, which ends at NEXT, leads.  Return false if what follows
   may be another function, or has no frame record.  */
static bool
follow_flow (Sweep *sweep, const X86_Insn *insn, Code_Flow flow, size_t next,
	     bool activation)
{
  sweep->in_prologue = false;
  bool aligned = next % FUNCTION_ALIGN == 0;
  bool unreached = aligned && sweep->reach < next;
  if (flow == CODE_PADDING)
    return !(sweep->may_end && unreached);

  sweep->may_end = flow != CODE_BRANCH;
  if (flow == CODE_CALL)
    {
      /* This call may not return.  If the next function has no record, it
	 calls with the stack a word off from ours.  */
      bool fits = !sweep->left && sweep->lowered % FUNCTION_ALIGN == 0;
      sweep->lowered = 0;
      return fits && !(activation && unreached);
    }

  bool near = ((flow == CODE_BRANCH || flow == CODE_JUMP)
	       && (uint64_t) insn->imm < LOOK_BACK);
  if (sweep->left)
    {
      /* Some of the function may run after its epilogue, but makes no call. */
      if (activation && (near || flow == CODE_BRANCH))
	return false;
    }
  else if (near && next + insn->imm > sweep->reach)
    sweep->reach = next + insn->imm;
  else if (flow == CODE_JUMP_INDIRECT)
    sweep->has_switch |= !activation;
  if (flow == CODE_BRANCH)
    return true;

  sweep->left = false;
  return ((next <= sweep->reach || sweep->has_switch)
	  && !(insn->opcode == INT3 && aligned));
}

static void
begin_rule (unsigned int base, int32_t offset, Ebl_Frame_Rule *rule)
{
  rule->cfa = (Ebl_Reg_Rule){ 0, EBL_RULE_REG, base, offset };
  rule->pc = (Ebl_Reg_Rule){ 0, EBL_RULE_AT_CFA, 0, -8 };
  rule->outermost = rule->signal = false;
  rule->nregs = 0;
}

/* Make the RULE for OFFSET in the prologue.  */
static bool
entry_rule (size_t offset, Ebl_Frame_Rule *rule)
{
  begin_rule (DWARF_SP, 8 + 8 * offset, rule);
  return offset <= 1;
}

static void
make_rule (const Sweep *sweep, Ebl_Frame_Rule *rule)
{
  begin_rule (DWARF_FP, 16, rule);
  for (unsigned int reg = 0; reg < 16; reg++)
    if (reg == DWARF_FP || (sweep->pushed & CODE_BIT (reg)))
      rule->regs[rule->nregs++]
	  = (Ebl_Reg_Rule){ reg, EBL_RULE_AT_CFA, 0,
			    reg == DWARF_FP ? -16 : sweep->slots[reg] };
    else if (sweep->touched & SAVED & CODE_BIT (reg))
      rule->regs[rule->nregs++]
	  = (Ebl_Reg_Rule){ reg, EBL_RULE_UNKNOWN, 0, 0 };
}

bool
x86_64_record_rule (const Ebl_Code *code, GElf_Addr pc, bool activation,
		    Ebl_Frame_Rule *rule)
{
  Window window;
  size_t end = LOOK_BACK + pc % FUNCTION_ALIGN;
  window.base = pc - end;
  if (code->read (code->arg, window.base + LOOK_BACK, window.bytes + LOOK_BACK,
		  2 * FUNCTION_ALIGN)
      != 2 * FUNCTION_ALIGN)
    return false;
  size_t at = find_prologue (code, &window, end - !activation);
  if (at == 0)
    return false;
  if (end < at + PROLOGUE_SIZE)
    return activation && entry_rule (end - at, rule);

  at += PROLOGUE_SIZE;
  Sweep sweep = { .in_prologue = true };
  Code_Flow flow = CODE_NEXT;
  while (at < end)
    {
      X86_Insn insn;
      if (!x86_decode (window.bytes + at, sizeof window.bytes - at, true,
		       &insn))
	return false;
      at += insn.length;
      flow = flow_of (&insn);
      if (!(flow == CODE_NEXT
		? follow_data (&sweep, &insn)
		: follow_flow (&sweep, &insn, flow, at, activation)))
	return false;
    }
  if (at != end || (activation ? sweep.left : flow != CODE_CALL))
    return false;

  make_rule (&sweep, rule);
  return true;
}
