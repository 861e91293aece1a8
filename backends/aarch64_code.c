/* The code reader for AArch64.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <stddef.h>
#include "code_insn.h"

#define FP 29
#define LR 30
#define SP 31
#define SAVED 0x3ff80000 /* x19 to x29 */

#define NOP 0xd503201f
#define BTI_C 0xd503245f
#define SVC_0 0xd4000001
#define MOV_X8_SIGRETURN 0xd2801168
#define MOV_X0_X0 0xaa0003e0
#define MOV_X0_X19 0xaa1303e0
#define PUSH_X16_LR 0xa9bf7bf0

/* Instructions are little-endian whatever the data is.  What cannot be read
   is 0, an undefined instruction.  */
static uint32_t
fetch (Code_Text *text, GElf_Addr addr)
{
  size_t size = 4;
  const uint8_t *bytes = code_bytes (text, addr, &size);
  return size == 4 ? code_le32 (bytes) : 0;
}

static uint32_t
field (uint32_t word, unsigned int low, unsigned int bits)
{
  return word >> low & ((UINT32_C (1) << bits) - 1);
}

static int64_t
signed_field (uint32_t word, unsigned int low, unsigned int bits)
{
  int64_t sign = INT64_C (1) << (bits - 1);
  return (field (word, low, bits) ^ sign) - sign;
}

/* A register in a place where 31 is the zero register.  */
static unsigned int
data_reg (uint32_t word, unsigned int low)
{
  unsigned int reg = field (word, low, 5);
  return reg == SP ? CODE_NO_REG : reg;
}

static bool
is_adrp_x16 (uint32_t word)
{
  return (word & 0x9f00001f) == 0x90000010;
}

static bool
is_ldr_x17_x16 (uint32_t word)
{
  return (word & 0xffc003ff) == 0xf9400211;
}

static Ebl_Call_Kind
call_kind (uint32_t word)
{
  if (word >> 26 == 0x25)
    return EBL_CALL_DIRECT;
  /* blr, with or without authentication.  */
  return (word & 0xfefff000) == 0xd63f0000 ? EBL_CALL_INDIRECT : EBL_CALL_NONE;
}

/* PLT entries and the linker's veneers go from adrp x16 to a jump through
   x16 or x17 in at most four instructions.  */
static void
lift_indirect_jump (Code_Text *text, GElf_Addr addr, unsigned int reg,
		    Code_Insn *insn)
{
  insn->flow = CODE_JUMP_INDIRECT;
  if (reg != 16 && reg != 17)
    return;
  for (GElf_Addr at = addr - 8; at != addr - 20; at -= 4)
    if (is_adrp_x16 (fetch (text, at)))
      {
	uint32_t second = fetch (text, at + 4);
	if (reg == 17 ? is_ldr_x17_x16 (second)
		      : at == addr - 8 && (second & 0xffc003ff) == 0x91000210)
	  insn->flow = CODE_TAIL_CALL;
	if (fetch (text, at - 4) == PUSH_X16_LR)
	  insn->extra = 16;
	return;
      }
}

static void
lift_system (uint32_t word, Code_Insn *insn)
{
  if (word == SVC_0)
    {
      insn->flow = CODE_SYSCALL;
      insn->clobbers = CODE_BIT (0);
    }
  else if (word == NOP)
    insn->flow = CODE_PADDING;
  else if (word >> 22 != 0x354)
    insn->flow = CODE_STOP;
  /* mrs.  Of the hints, those that sign x30 leave the address in it.  */
  else if (field (word, 21, 1))
    insn->clobbers = CODE_BIT (data_reg (word, 0));
}

static void
lift_flow (Code_Text *text, GElf_Addr addr, uint32_t word, Code_Insn *insn)
{
  unsigned int reg = field (word, 5, 5);
  if (field (word, 26, 5) == 0x05) /* b, bl */
    {
      insn->flow = word >> 31 ? CODE_CALL : CODE_JUMP;
      insn->target = addr + 4 * signed_field (word, 0, 26);
    }
  else if (field (word, 26, 5) == 0x0d || word >> 24 == 0x54)
    {
      /* tbz has a shorter reach than cbz and b.cond.  */
      insn->flow = CODE_BRANCH;
      insn->target
	  = addr + 4 * signed_field (word, 5, field (word, 25, 1) ? 14 : 19);
    }
  else if (call_kind (word) == EBL_CALL_INDIRECT)
    insn->flow = CODE_CALL_INDIRECT;
  else if ((word & 0xfefff000) == 0xd61f0000)
    lift_indirect_jump (text, addr, reg, insn);
  else if ((word & 0xfffff000) == 0xd65f0000)
    {
      /* retaa and retab have no operand.  */
      insn->flow = CODE_RETURN;
      if (!field (word, 11, 1))
	code_emit (insn, CODE_MOVE, LR, data_reg (word, 5), 0);
    }
  else
    lift_system (word, insn);
}

static void
lift_immediate (uint32_t word, Code_Insn *insn)
{
  unsigned int reg = data_reg (word, 0);
  unsigned int group = field (word, 23, 3);
  if ((word & 0xbf800000) == 0x91000000) /* add, sub */
    {
      int32_t imm = field (word, 10, 12) << 12 * field (word, 22, 1);
      code_emit (insn, CODE_MOVE, field (word, 0, 5), field (word, 5, 5),
		 field (word, 30, 1) ? -imm : imm);
    }
  else if ((word & 0x7fe00000) == 0x52800000) /* movz */
    {
      code_emit (insn, CODE_CONST, reg, CODE_NO_REG, field (word, 5, 16));
      insn->resets_frame = reg == LR && field (word, 5, 16) == 0;
    }
  /* Arithmetic and logic can write sp unless they set the flags.  */
  else if (group == 4 ? field (word, 29, 2) != 3
		      : (group == 2 || group == 3) && !field (word, 29, 1))
    insn->clobbers = CODE_BIT (field (word, 0, 5));
  else
    insn->clobbers = CODE_BIT (reg);
}

static void
lift_register (uint32_t word, Code_Insn *insn)
{
  unsigned int reg = data_reg (word, 0);
  unsigned int source = data_reg (word, 16);
  if ((word & 0xffe0ffe0) == 0xaa0003e0) /* mov */
    {
      code_emit (insn, source == CODE_NO_REG ? CODE_CONST : CODE_MOVE, reg,
		 source, 0);
      insn->resets_frame = reg == LR && source == CODE_NO_REG;
    }
  else if ((word & 0xbfe0ffff) == 0x8b2063ff) /* add or sub sp, sp, xN */
    code_emit (insn, CODE_INDEX, SP, source, field (word, 30, 1) ? -1 : 1);
  else if ((word & 0x3f200000) == 0x0b200000) /* Others that can write sp.  */
    insn->clobbers = CODE_BIT (field (word, 0, 5));
  else if ((word & 0x1fe00000) != 0x1a400000) /* All but ccmp.  */
    insn->clobbers = CODE_BIT (reg);
}

/* Move REG to or from the word at OFFSET from BASE.  If it is not WHOLE,
   the value is lost on the way.  */
static void
transfer (Code_Insn *insn, bool load, bool whole, unsigned int reg,
	  unsigned int base, int32_t offset)
{
  if (!load)
    code_emit (insn, CODE_STORE, whole ? reg : CODE_NO_REG, base, offset);
  else if (whole)
    code_emit (insn, CODE_LOAD, reg, base, offset);
  else
    insn->clobbers |= CODE_BIT (reg);
}

static void
lift_pair (uint32_t word, Code_Insn *insn)
{
  bool vector = field (word, 26, 1);
  bool load = field (word, 22, 1);
  unsigned int opc = word >> 30;
  unsigned int base = field (word, 5, 5);
  unsigned int mode = field (word, 23, 2);
  /* With opc 1, the store is stgp, which counts in tag granules.  */
  int32_t size = vector ? 4 << opc : opc == 2 ? 8 : opc == 1 && !load ? 16 : 4;
  int32_t offset = signed_field (word, 15, 7) * size;

  /* A load into the base register comes last.  */
  unsigned int first = data_reg (word, 0) == base;
  for (unsigned int i = 0; i < 2 && !vector; i++)
    transfer (insn, load, opc == 2, data_reg (word, 10 * (i ^ first)), base,
	      (mode == 1 ? 0 : offset) + size * (int32_t) (i ^ first));
  if (mode & 1)
    code_emit (insn, CODE_MOVE, base, base, offset);
}

static void
lift_single (uint32_t word, Code_Insn *insn)
{
  unsigned int size = word >> 30;
  unsigned int opc = field (word, 22, 2);
  unsigned int base = field (word, 5, 5);
  bool scaled = field (word, 24, 1);
  unsigned int mode = scaled ? 0 : field (word, 10, 2);
  int32_t offset = (scaled ? (int32_t) (field (word, 10, 12) << size)
			   : signed_field (word, 12, 9));
  bool prefetch = size == 3 && opc == 2;
  if (!field (word, 26, 1) && !prefetch)
    transfer (insn, opc != 0, size == 3, data_reg (word, 0), base,
	      mode == 1 ? 0 : offset);
  if (mode & 1)
    code_emit (insn, CODE_MOVE, base, base, offset);
}

static void
lift_memory (uint32_t word, Code_Insn *insn)
{
  unsigned int group = field (word, 28, 2);
  uint32_t data = CODE_BIT (data_reg (word, 0));
  if (group == 2)
    lift_pair (word, insn);
  else if (group == 3 && (field (word, 24, 1) || !field (word, 21, 1)))
    lift_single (word, insn);
  else if (field (word, 26, 1))
    {
      /* Vector structures, which may step their base.  */
      if (group == 0 && field (word, 23, 1))
	insn->clobbers = CODE_BIT (field (word, 5, 5));
    }
  else if (group == 3) /* Atomic, or indexed by a register.  */
    insn->clobbers
	= field (word, 10, 2) != 2 || field (word, 22, 2) ? data : 0;
  else if (group == 0) /* Exclusive or ordered.  */
    insn->clobbers
	= (CODE_BIT (data_reg (word, 10)) | CODE_BIT (data_reg (word, 16))
	   | (field (word, 22, 1) ? data : 0));
  else if (word >> 24 == 0xd9 && field (word, 21, 1) && field (word, 10, 1))
    insn->clobbers = CODE_BIT (field (word, 5, 5)); /* Tags, stepping.  */
  else
    insn->clobbers = data;
}

static void
lift (Code_Text *text, GElf_Addr addr, Code_Insn *insn)
{
  uint32_t word = fetch (text, addr);
  unsigned int group = field (word, 25, 4);
  insn->next = addr + 4;
  if ((group & 0xe) == 0x8)
    lift_immediate (word, insn);
  else if ((group & 0xe) == 0xa)
    lift_flow (text, addr, word, insn);
  else if ((group & 0x5) == 0x4)
    lift_memory (word, insn);
  else if ((group & 0x7) == 0x5)
    lift_register (word, insn);
  else if ((group & 0x7) == 0x7)
    {
      /* Conversions and moves from vector to general registers.  */
      if (((word & 0x5f20fc00) == 0x1e200000 && field (word, 17, 2) != 1
	   && field (word, 16, 3) != 7)
	  || (word & 0xbfe0ec00) == 0x0e002c00)
	insn->clobbers = CODE_BIT (data_reg (word, 0));
    }
  else if (group != 0x2)
    insn->flow = CODE_STOP;
  else if ((word & 0xffa0f000) == 0x04205000) /* SVE's addvl and addpl */
    insn->clobbers = CODE_BIT (field (word, 0, 5));
}

static Ebl_Call_Kind
call_before (const Ebl_Code *code, GElf_Addr addr, GElf_Addr *target)
{
  uint8_t bytes[4];
  if (addr % 4 != 0 || code->read (code->arg, addr - 4, bytes, 4) != 4)
    return EBL_CALL_NONE;
  uint32_t word = code_le32 (bytes);
  if (call_kind (word) == EBL_CALL_DIRECT)
    *target = addr - 4 + 4 * signed_field (word, 0, 26);
  return call_kind (word);
}

static bool
plt_slot (const Ebl_Code *code, GElf_Addr addr,
	  GElf_Addr got __attribute__ ((unused)), GElf_Addr *slot)
{
  Code_Text text = { .code = code };
  if (fetch (&text, addr) == BTI_C)
    addr += 4;
  uint32_t adrp = fetch (&text, addr);
  uint32_t ldr = fetch (&text, addr + 4);
  if (!is_adrp_x16 (adrp) || !is_ldr_x17_x16 (ldr))
    return false;
  int64_t pages = signed_field (adrp, 5, 19) * 4 + field (adrp, 29, 2);
  *slot = ((addr & ~(GElf_Addr) 0xfff) + pages * 0x1000
	   + (GElf_Addr) field (ldr, 10, 12) * 8);
  return true;
}

static bool
trampoline_rule (Code_Text *text, GElf_Addr pc, Ebl_Frame_Rule *rule)
{
  GElf_Addr start = fetch (text, pc) == SVC_0 ? pc - 4 : pc;
  if (fetch (text, start) == MOV_X8_SIGRETURN
      && fetch (text, start + 4) == SVC_0)
    {
      /* x0 to x30, sp and pc follow a siginfo_t, the head of a ucontext_t
	 and the address of the fault.  */
      uint8_t regs[CODE_REGS];
      for (unsigned int reg = 0; reg < CODE_REGS; reg++)
	regs[reg] = reg;
      code_signal_rule (text->machine, 128 + 176 + 8, regs, CODE_REGS,
			CODE_REGS, rule);
      return true;
    }

  /* Where a goroutine returns to, one instruction into runtime.goexit:
     mov x0, x0; bl; mov x0, x0.  */
  rule->outermost = (fetch (text, pc - 4) == MOV_X0_X0
		     && field (fetch (text, pc), 26, 6) == 0x25
		     && fetch (text, pc + 4) == MOV_X0_X0);
  if (rule->outermost)
    return true;

  /* Where makecontext's function returns to, at the start of a function:
     mov x0, x19; cbnz x0, setcontext; b exit.  */
  start = fetch (text, pc) == BTI_C ? pc + 4 : pc;
  uint32_t test = fetch (text, start + 4);
  rule->outermost
      = (fetch (text, start) == MOV_X0_X19 && (test & 0xff80001f) == 0xb5800000
	 && field (fetch (text, start + 8), 26, 5) == 0x05
	 && (start != pc || fetch (text, pc - 4) == NOP
	     || fetch (text, pc - 4) >> 16 == 0xd61f));
  return rule->outermost;
}

static const Code_Machine machine = {
  .word = 8,
  .insn_align = 4,
  .sp = SP,
  .fp = FP,
  .link = LR,
  .syscall_reg = 8,
  .sys_exit = 93,
  .sys_exit_group = 94,
  .saved = SAVED,
  .lift = lift,
  .trampoline_rule = trampoline_rule,
  .call_before = call_before,
};

static bool
frame_rule (const Ebl_Code *code, GElf_Addr pc, bool activation,
	    Ebl_Frame_Rule *rule)
{
  return code_frame_rule (&machine, code, pc, activation, rule);
}

static bool
in_function (const Ebl_Code *code, GElf_Addr start, GElf_Addr addr)
{
  return code_in_function (&machine, code, start, addr);
}

static bool
enters_handler (const Ebl_Code *code, GElf_Addr pc)
{
  return code_enters_handler (&machine, code, pc);
}

static bool
after_clone (const Ebl_Code *code, GElf_Addr pc)
{
  return code_after_clone (&machine, code, pc);
}

static Ebl_Effect
effect (const Ebl_Code *code, GElf_Addr pc, GElf_Addr *next)
{
  return code_effect (&machine, code, pc, next);
}

const Ebl_Code_Reader aarch64_code_reader
    = { frame_rule,	call_before, plt_slot, in_function,
	enters_handler, after_clone, effect,   NULL };
