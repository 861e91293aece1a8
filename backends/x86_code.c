/* The code readers for x86_64 and i386.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <string.h>
#include "x86_decode.h"

#define ENDBR_LENGTH 4

static Ebl_Call_Kind
call_before (const Ebl_Code *code, bool is64, GElf_Addr addr,
	     GElf_Addr *target)
{
  /* Without its prefixes, which change nothing here, a call has 2 to 7
     bytes.  The segment may start within those.  */
  uint8_t bytes[7];
  size_t size = sizeof bytes;
  while (size >= 2
	 && (addr < size
	     || code->read (code->arg, addr - size, bytes, size) != size))
    size--;
  const uint8_t *end = bytes + size;

  bool indirect = false;
  for (size_t length = 2; length <= size && !indirect; length++)
    {
      X86_Insn insn;
      indirect = (*(end - length) == 0xff
		  && x86_decode (end - length, length, is64, &insn)
		  && insn.length == length && insn.reg == 2);
    }

  /* The byte e8 may also be part of an indirect call, and then is unlikely
     to lead to code.  */
  if (size >= 5 && end[-5] == 0xe8)
    {
      GElf_Addr callee = addr + (int32_t) code_le32 (end - 4);
      uint8_t first;
      *target = is64 ? callee : (uint32_t) callee;
      if (!indirect || code->read (code->arg, *target, &first, 1) == 1)
	return EBL_CALL_DIRECT;
    }
  return indirect ? EBL_CALL_INDIRECT : EBL_CALL_NONE;
}

static bool
plt_slot (const Ebl_Code *code, bool is64, GElf_Addr addr, GElf_Addr got,
	  GElf_Addr *slot)
{
  uint8_t bytes[24];
  size_t size = code->read (code->arg, addr, bytes, sizeof bytes);
  size_t at = 0;
  if (size >= ENDBR_LENGTH && memcmp (bytes, "\xf3\x0f\x1e", 3) == 0)
    at = ENDBR_LENGTH;
  X86_Insn insn;
  if (!x86_decode (bytes + at, size - at, is64, &insn))
    return false;

  /* mold first moves the place of the relocation to a register.  */
  bool has_reloc = insn.map == 0 && insn.opcode == (is64 ? 0xbb : 0xb9);
  uint32_t reloc = insn.imm;
  if (has_reloc)
    at += insn.length;
  if (!x86_decode (bytes + at, size - at, is64, &insn) || insn.map != 0
      || insn.opcode != 0xff || insn.reg != 4 || !insn.memory
      || insn.index != X86_NONE)
    return false;
  at += insn.length;

  if (is64)
    {
      *slot = addr + at + insn.disp;
      return insn.base == X86_IP;
    }
  if (insn.base != X86_BX)
    {
      *slot = (uint32_t) insn.disp;
      return insn.base == X86_NONE;
    }
  /* With mold, which pads with int3, ebx is not DT_PLTGOT.  But its slots
     follow three reserved ones in the order of their relocations.  */
  *slot = (uint32_t) (got
		      + (has_reloc ? 4 * (3 + reloc / sizeof (Elf32_Rel))
				   : (GElf_Addr) insn.disp));
  return has_reloc || at == size || bytes[at] != 0xcc;
}

static bool
has_bytes (Code_Text *text, GElf_Addr addr, const char *wanted, size_t length)
{
  size_t size = length;
  const uint8_t *bytes = code_bytes (text, addr, &size);
  return size == length && memcmp (bytes, wanted, length) == 0;
}

#define HAS(text, addr, string)                                               \
 has_bytes (text, addr, string, sizeof (string) - 1)

/* Whether PC is at either instruction of STRING, a move to eax and then a
   system call of two bytes.  */
#define IN_SYSCALL(text, pc, string)                                          \
 (HAS (text, pc, string) || HAS (text, (pc) - (sizeof (string) - 3), string))

/* Or just after them, as in a sample in the kernel.  In musl a function starts
   there too, but is far less often found there.  */
#define IN_OR_AFTER_SYSCALL(text, pc, string)                                 \
 (IN_SYSCALL (text, pc, string)                                               \
  || HAS (text, (pc) - (sizeof (string) - 1), string))

static bool
x86_64_trampoline_rule (Code_Text *text, GElf_Addr pc, Ebl_Frame_Rule *rule)
{
  /* rt_sigreturn, with a ucontext_t on top of the stack.  */
  if (IN_OR_AFTER_SYSCALL (text, pc, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05")
      || IN_OR_AFTER_SYSCALL (text, pc, "\xb8\x0f\0\0\0\x0f\x05"))
    {
      static const uint8_t regs[]
	  = { 8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7 };
      code_signal_rule (text->machine, 40, regs, sizeof regs, 16, rule);
      return true;
    }

  /* Where a goroutine returns to, one byte into runtime.goexit: nop; call;
     nop; and padding.  */
  rule->outermost = (pc % 16 == 1 && HAS (text, pc - 1, "\x90\xe8")
		     && HAS (text, pc + 5, "\x90\xcc"));
  if (rule->outermost)
    return true;

  /* Where makecontext's function returns to: mov %rbx,%rsp;
     mov (%rsp),%rdi; test %rdi,%rdi.  */
  if (HAS (text, pc, "\xf3\x0f\x1e\xfa"))
    pc += ENDBR_LENGTH;
  rule->outermost = HAS (text, pc, "\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff");
  if (rule->outermost)
    return true;

  /* Where the function of a Boost.Context fiber returns to: xor %rdi,%rdi;
     call _exit; hlt.  */
  rule->outermost
      = HAS (text, pc, "\x48\x31\xff\xe8") && HAS (text, pc + 8, "\xf4");
  return rule->outermost;
}

static bool
i386_trampoline_rule (Code_Text *text, GElf_Addr pc, Ebl_Frame_Rule *rule)
{
  /* Where the struct sigcontext is.  For sigreturn it follows the signal's
     number, which is popped.  For rt_sigreturn it follows three arguments, a
     siginfo_t and the head of a ucontext_t.  */
  int32_t context;
  if (HAS (text, pc, "\x58\xb8\x77\0\0\0\xcd\x80"))
    context = 4;
  else if (IN_SYSCALL (text, pc, "\xb8\x77\0\0\0\xcd\x80"))
    context = 0;
  else if (IN_SYSCALL (text, pc, "\xb8\xad\0\0\0\xcd\x80"))
    context = 12 + 128 + 20;
  else
    {
      /* Where makecontext's function returns to: lea (%esp,%ebx,4),%esp.  */
      rule->outermost = HAS (text, pc, "\x8d\x24\x9c");
      return rule->outermost;
    }

  /* These follow four segment registers.  */
  static const uint8_t regs[] = { 7, 6, 5, 4, 3, 2, 1, 0 };
  code_signal_rule (text->machine, context + 16, regs, sizeof regs, 10, rule);
  return true;
}

static Ebl_Call_Kind
x86_64_call_before (const Ebl_Code *code, GElf_Addr addr, GElf_Addr *target)
{
  return call_before (code, true, addr, target);
}

static Ebl_Call_Kind
i386_call_before (const Ebl_Code *code, GElf_Addr addr, GElf_Addr *target)
{
  return call_before (code, false, addr, target);
}

static bool
x86_64_plt_slot (const Ebl_Code *code, GElf_Addr addr, GElf_Addr got,
		 GElf_Addr *slot)
{
  return plt_slot (code, true, addr, got, slot);
}

static bool
i386_plt_slot (const Ebl_Code *code, GElf_Addr addr, GElf_Addr got,
	       GElf_Addr *slot)
{
  return plt_slot (code, false, addr, got, slot);
}

static const Code_Machine x86_64_machine = {
  .word = 8,
  .insn_align = 1,
  .sp = 7,
  .fp = 6,
  .link = CODE_NO_REG,
  .syscall_reg = 0,
  .sys_exit = 60,
  .sys_exit_group = 231,
  .saved = 0xf048,   /* rbx, rbp, r12 to r15 */
  .realign = 0x2400, /* r10, r13 */
  .lift = x86_lift,
  .trampoline_rule = x86_64_trampoline_rule,
  .call_before = x86_64_call_before,
};

static bool
x86_64_frame_rule (const Ebl_Code *code, GElf_Addr pc, bool activation,
		   Ebl_Frame_Rule *rule)
{
  return (x86_64_record_rule (code, pc, activation, rule)
	  || code_frame_rule (&x86_64_machine, code, pc, activation, rule));
}

static bool
x86_64_in_function (const Ebl_Code *code, GElf_Addr start, GElf_Addr addr)
{
  return code_in_function (&x86_64_machine, code, start, addr);
}

static bool
x86_64_enters_handler (const Ebl_Code *code, GElf_Addr pc)
{
  return code_enters_handler (&x86_64_machine, code, pc);
}

static bool
x86_64_after_clone (const Ebl_Code *code, GElf_Addr pc)
{
  return code_after_clone (&x86_64_machine, code, pc);
}

static Ebl_Effect
x86_64_effect (const Ebl_Code *code, GElf_Addr pc, GElf_Addr *next)
{
  return code_effect (&x86_64_machine, code, pc, next);
}

static bool
x86_64_fp_distance (const Ebl_Code *code, GElf_Addr start, GElf_Addr end,
		    GElf_Addr addr, int32_t *distance)
{
  return code_fp_distance (&x86_64_machine, code, start, end, addr, distance);
}

static const Code_Machine i386_machine = {
  .word = 4,
  .insn_align = 1,
  .sp = 4,
  .fp = 5,
  .link = CODE_NO_REG,
  .syscall_reg = 0,
  .sys_exit = 1,
  .sys_exit_group = 252,
  .stack_arguments = true,
  .saved = 0xe8,   /* ebx, ebp, esi, edi */
  .realign = 0x82, /* ecx, edi */
  .lift = x86_lift,
  .trampoline_rule = i386_trampoline_rule,
  .call_before = i386_call_before,
};

static bool
i386_frame_rule (const Ebl_Code *code, GElf_Addr pc, bool activation,
		 Ebl_Frame_Rule *rule)
{
  return code_frame_rule (&i386_machine, code, pc, activation, rule);
}

static bool
i386_in_function (const Ebl_Code *code, GElf_Addr start, GElf_Addr addr)
{
  return code_in_function (&i386_machine, code, start, addr);
}

static bool
i386_enters_handler (const Ebl_Code *code, GElf_Addr pc)
{
  return code_enters_handler (&i386_machine, code, pc);
}

static bool
i386_after_clone (const Ebl_Code *code, GElf_Addr pc)
{
  return code_after_clone (&i386_machine, code, pc);
}

static Ebl_Effect
i386_effect (const Ebl_Code *code, GElf_Addr pc, GElf_Addr *next)
{
  return code_effect (&i386_machine, code, pc, next);
}

const Ebl_Code_Reader x86_64_code_reader
    = { x86_64_frame_rule,  x86_64_call_before,	   x86_64_plt_slot,
	x86_64_in_function, x86_64_enters_handler, x86_64_after_clone,
	x86_64_effect,	    x86_64_fp_distance };

const Ebl_Code_Reader i386_code_reader
    = { i386_frame_rule,     i386_call_before, i386_plt_slot, i386_in_function,
	i386_enters_handler, i386_after_clone, i386_effect,   NULL };
