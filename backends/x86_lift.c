/* What x86 instructions do to the frame and the flow of control.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "x86_decode.h"

typedef struct
{
  Code_Text *text;
  GElf_Addr addr;
  int word;
  X86_Insn x86;
  Code_Insn *insn;
} Lift;

static unsigned int
dwarf_reg (const Lift *lift, unsigned int reg)
{
  static const uint8_t low64[8] = { 0, 2, 1, 3, 7, 6, 4, 5 };
  if (reg >= X86_NONE)
    return CODE_NO_REG;
  return lift->word == 8 && reg < 8 ? low64[reg] : reg;
}

static void
emit (Lift *lift, Code_Op_Kind kind, unsigned int reg, unsigned int base,
      int32_t imm)
{
  code_emit (lift->insn, kind, dwarf_reg (lift, reg), dwarf_reg (lift, base),
	     imm);
}

static void
clobber (Lift *lift, uint32_t regs)
{
  for (; regs != 0; regs &= regs - 1)
    lift->insn->clobbers |= CODE_BIT (dwarf_reg (lift, __builtin_ctz (regs)));
}

static void
push (Lift *lift, unsigned int reg)
{
  emit (lift, CODE_STORE, reg, X86_SP, -lift->word);
  emit (lift, CODE_MOVE, X86_SP, X86_SP, -lift->word);
}

static void
pop (Lift *lift, unsigned int reg)
{
  emit (lift, CODE_LOAD, reg, X86_SP, 0);
  if (reg != X86_SP)
    emit (lift, CODE_MOVE, X86_SP, X86_SP, lift->word);
}

/* The register that the memory operand is a fixed distance from.  */
static unsigned int
plain_base (const X86_Insn *x86)
{
  return x86->index == X86_NONE && !x86->odd_address ? x86->base : X86_NONE;
}

static unsigned int
opcode_reg (const X86_Insn *x86)
{
  return (x86->opcode & 7) | (x86->rex & 1) << 3;
}

static bool
go (Lift *lift, Code_Flow flow)
{
  GElf_Addr target = lift->insn->next + lift->x86.imm;
  lift->insn->flow = flow;
  lift->insn->target = lift->word == 8 ? target : (uint32_t) target;
  return true;
}

/* The first entry of a PLT pushes one word of the GOT, on top of the number
   of a relocation, and jumps through the next.  */
static bool
jumps_to_resolver (Lift *lift)
{
  const X86_Insn *jump = &lift->x86;
  size_t length = jump->base == X86_CX ? 2 : 6;
  size_t size = length;
  const uint8_t *bytes = code_bytes (lift->text, lift->addr - size, &size);
  X86_Insn before;
  if (!x86_decode (bytes, size, lift->word == 8, &before)
      || before.length != length || before.map != 0 || before.opcode != 0xff
      || before.reg != 6 || !before.memory || before.base != jump->base)
    return false;
  int64_t distance = (int64_t) jump->disp - before.disp;
  return distance + (jump->base == X86_IP ? jump->length : 0) == lift->word;
}

static bool
lift_indirect_jump (Lift *lift)
{
  const X86_Insn *x86 = &lift->x86;
  if (!x86->memory || x86->index != X86_NONE || x86->odd_address)
    return go (lift, CODE_JUMP_INDIRECT);
  if (jumps_to_resolver (lift))
    {
      lift->insn->extra = 2 * lift->word;
      return go (lift, CODE_TAIL_CALL);
    }
  /* An i386 PLT has the GOT in ebx, and always a long displacement.  */
  bool got = (x86->base >= X86_NONE
	      || (lift->word == 4 && x86->base == X86_BX && x86->length >= 6));
  return go (lift, got ? CODE_TAIL_CALL : CODE_JUMP_INDIRECT);
}

static bool
lift_syscall (Lift *lift)
{
  clobber (lift, CODE_BIT (X86_AX));
  if (lift->word == 8)
    clobber (lift, CODE_BIT (X86_CX) | CODE_BIT (X86_R11));
  return go (lift, CODE_SYSCALL);
}

static bool
lift_group5 (Lift *lift)
{
  const X86_Insn *x86 = &lift->x86;
  switch (x86->reg & 7)
    {
    case 0:
    case 1:
      return false;
    case 2:
      /* glibc for i386 enters the kernel by call *%gs:0x10.  */
      if (lift->word == 4 && x86->odd_address && x86->base == X86_NONE
	  && x86->disp == 0x10)
	return lift_syscall (lift);
      return go (lift, CODE_CALL_INDIRECT);
    case 4:
      return lift_indirect_jump (lift);
    case 6:
      push (lift, x86->memory ? X86_NONE : x86->base);
      return !x86->operand16 || go (lift, CODE_STOP);
    default:
      return go (lift, CODE_STOP);
    }
}

/* Each of the lift_ functions returns false if the instruction is not one of
   its kind.  */

static bool
lift_flow (Lift *lift)
{
  const X86_Insn *x86 = &lift->x86;
  switch (x86->opcode)
    {
    case 0xe0 ... 0xe2: /* loop */
      clobber (lift, CODE_BIT (X86_CX));
      return go (lift, CODE_BRANCH);
    case 0x70 ... 0x7f:
    case 0xe3:
      return go (lift, CODE_BRANCH);
    case 0xe9:
    case 0xeb:
      return go (lift, CODE_JUMP);
    case 0xe8:
      /* A call of the next instruction fetches the program counter.  */
      if (x86->imm != 0 || lift->word == 8)
	return go (lift, CODE_CALL);
      push (lift, X86_NONE);
      return true;
    case 0xc2:
    case 0xc3:
      lift->insn->extra = x86->imm;
      return go (lift, CODE_RETURN);
    case 0xcd:
      return x86->imm == -0x80 ? lift_syscall (lift) : go (lift, CODE_STOP);
    case 0x90:
      return (x86->rex & 1) == 0 && go (lift, CODE_PADDING);
    case 0x00: /* Zeros are a gap, and not an addition.  */
      return (x86->length == 2 && x86->memory && x86->reg == 0
	      && x86->base == 0 && go (lift, CODE_STOP));
    case 0x9a:
    case 0xc8:
    case 0xca ... 0xcc:
    case 0xcf:
    case 0xea:
    case 0xf1:
    case 0xf4:
      return go (lift, CODE_STOP);
    case 0xff:
      return lift_group5 (lift);
    default:
      return false;
    }
}

static bool
lift_stack (Lift *lift)
{
  const X86_Insn *x86 = &lift->x86;
  switch (x86->opcode)
    {
    case 0x50 ... 0x57:
      push (lift, opcode_reg (x86));
      break;
    case 0x58 ... 0x5f:
      pop (lift, opcode_reg (x86));
      break;
    case 0x06:
    case 0x0e:
    case 0x16:
    case 0x1e:
    case 0x68:
    case 0x6a:
    case 0x9c:
      push (lift, X86_NONE);
      break;
    case 0x07:
    case 0x17:
    case 0x1f:
    case 0x9d:
      pop (lift, X86_NONE);
      break;
    case 0x8f:
      pop (lift, x86->memory ? X86_NONE : x86->base);
      break;
    case 0x60:
    case 0x61: /* pusha, popa */
      return go (lift, CODE_STOP);
    case 0xc9: /* leave */
      emit (lift, CODE_MOVE, X86_SP, X86_BP, 0);
      pop (lift, X86_BP);
      break;
    default:
      return false;
    }
  return !x86->operand16 || (x86->rex & 8) || go (lift, CODE_STOP);
}

static bool
lift_constant (Lift *lift)
{
  const X86_Insn *x86 = &lift->x86;
  if (x86->memory || x86->operand16 || x86->imm < 0 || x86->imm > INT32_MAX)
    return false;
  if ((x86->opcode & 0xf8) == 0xb8)
    emit (lift, CODE_CONST, opcode_reg (x86), X86_NONE, x86->imm);
  else if ((x86->opcode == 0xc7 && x86->reg == 0)
	   || ((x86->opcode & 0xfd) == 0x31 && x86->reg == x86->base))
    emit (lift, CODE_CONST, x86->base, X86_NONE, x86->imm);
  else
    return false;
  return true;
}

/* Moves and additions of whole words.  */
static bool
lift_word (Lift *lift)
{
  const X86_Insn *x86 = &lift->x86;
  if (lift->word == 8 ? (x86->rex & 8) == 0 : x86->operand16)
    return false;
  unsigned int base = x86->memory ? plain_base (x86) : x86->base;
  unsigned int operation = x86->reg & 7;
  switch (x86->opcode)
    {
    case 0x89:
      if (x86->memory)
	emit (lift, CODE_STORE, x86->reg, base, x86->disp);
      else
	emit (lift, CODE_MOVE, base, x86->reg, 0);
      return true;
    case 0x8b:
      emit (lift, x86->memory ? CODE_LOAD : CODE_MOVE, x86->reg, base,
	    x86->disp);
      return true;
    case 0x8d:
      if (x86->reg == base && x86->disp == 0)
	return go (lift, CODE_PADDING);
      emit (lift, CODE_MOVE, x86->reg, base, x86->disp);
      return true;
    case 0x81:
    case 0x83:
      if (x86->memory || x86->imm == INT32_MIN)
	return false;
      lift->insn->resets_frame = operation == 4 && base == X86_SP;
      if (operation != 0 && operation != 5)
	return false;
      emit (lift, CODE_MOVE, base, base,
	    operation == 0 ? x86->imm : -x86->imm);
      return true;
    default:
      return false;
    }
}

/* The opcodes that start with 0f.  */
static bool
lift_escape (Lift *lift)
{
  switch (lift->x86.opcode)
    {
    case 0x80 ... 0x8f:
      return go (lift, CODE_BRANCH);
    case 0x05:
      return lift_syscall (lift);
    case 0x1e: /* endbr */
      lift->insn->landing = lift->x86.reg == 7;
      return lift->insn->landing;
    case 0x1f:
      return go (lift, CODE_PADDING);
    case 0xa0:
    case 0xa8:
      push (lift, X86_NONE);
      return true;
    case 0xa1:
    case 0xa9:
      pop (lift, X86_NONE);
      return true;
    case 0x07:
    case 0x0b:
    case 0x34:
    case 0x35:
    case 0xb9:
    case 0xff:
      return go (lift, CODE_STOP);
    default:
      return false;
    }
}

void
x86_lift (Code_Text *text, GElf_Addr addr, Code_Insn *insn)
{
  Lift lift = {
    .text = text, .addr = addr, .word = text->machine->word, .insn = insn
  };
  const X86_Insn *x86 = &lift.x86;
  size_t size = X86_MAX_LENGTH;
  const uint8_t *bytes = code_bytes (text, addr, &size);
  if (!x86_decode (bytes, size, lift.word == 8, &lift.x86))
    {
      insn->flow = CODE_STOP;
      return;
    }
  insn->next = addr + x86->length;

  if (x86->map == 0 ? (lift_word (&lift) || lift_flow (&lift)
		       || lift_stack (&lift) || lift_constant (&lift))
		    : x86->map == 1 && !x86->vex && lift_escape (&lift))
    return;

  bool stores;
  clobber (&lift, x86_written (x86, &stores));
  /* A fence, or a probe of the stack, is an or with 0.  */
  if (stores && !(x86->map == 0 && x86->opcode == 0x83 && x86->imm == 0))
    emit (&lift, CODE_STORE, X86_NONE, plain_base (x86), x86->disp);
}
