/* An ELF file as the code readers see it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <dwarf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "image.h"
#include "system.h"
#include "x86_decode.h"

static size_t
read_code (void *arg, GElf_Addr addr, void *buf, size_t len)
{
  Image *image = arg;
  GElf_Addr offset = addr - image->text.p_vaddr;
  if (offset >= image->text.p_filesz)
    return 0;
  len = MIN (len, image->text.p_filesz - offset);
  memcpy (buf, image->bytes + offset, len);
  return len;
}

/* OPS gives an address, or a value if it ends in DW_OP_stack_value.  */
static Ebl_Reg_Rule
location_rule (int regno, const Dwarf_Op *ops, size_t nops)
{
  Ebl_Reg_Rule rule = { regno, EBL_RULE_EXPR, 0, 0 };
  bool value = ops[nops - 1].atom == DW_OP_stack_value;
  nops -= value;
  if (ops[0].atom == DW_OP_call_frame_cfa
      && (nops == 1 || (nops == 2 && ops[1].atom == DW_OP_plus_uconst)))
    {
      rule.how = value ? EBL_RULE_CFA : EBL_RULE_AT_CFA;
      rule.offset = nops == 2 ? ops[1].number : 0;
    }
  else if (nops == 1 && ops[0].atom == DW_OP_regx)
    rule = (Ebl_Reg_Rule){ regno, EBL_RULE_REG, ops[0].number, 0 };
  return rule;
}

static Ebl_Reg_Rule
cfa_rule (Dwarf_Frame *frame)
{
  Dwarf_Op *ops;
  size_t nops;
  if (dwarf_frame_cfa (frame, &ops, &nops) != 0 || nops == 0)
    return (Ebl_Reg_Rule){ 0, EBL_RULE_UNKNOWN, 0, 0 };
  if (nops == 1 && ops[0].atom == DW_OP_bregx)
    return (Ebl_Reg_Rule){ 0, EBL_RULE_REG, ops[0].number, ops[0].number2 };
  if (nops == 2 && ops[0].atom >= DW_OP_breg0 && ops[0].atom <= DW_OP_breg31
      && ops[1].atom == DW_OP_deref)
    return (Ebl_Reg_Rule){ 0, EBL_RULE_AT_REG, ops[0].atom - DW_OP_breg0,
			   ops[0].number };
  return (Ebl_Reg_Rule){ 0, EBL_RULE_EXPR, 0, 0 };
}

bool
image_cfi (Image *image, GElf_Addr addr, Ebl_Frame_Rule *rule)
{
  Dwarf_Frame *frame;
  if (image->cfi == NULL
      || dwarf_cfi_addrframe (image->cfi, addr, &frame) != 0)
    return false;
  *rule = (Ebl_Frame_Rule){ .cfa = cfa_rule (frame) };
  int ra = dwarf_frame_info (frame, NULL, NULL, &rule->signal);
  for (int regno = 0; regno <= ra && regno < CODE_REGS; regno++)
    {
      Dwarf_Op memory[3];
      Dwarf_Op *ops;
      size_t nops;
      if (dwarf_frame_register (frame, regno, memory, &ops, &nops) != 0)
	error (EXIT_FAILURE, 0, "dwarf_frame_register: %s", dwarf_errmsg (-1));
      if (regno != ra)
	{
	  if (nops > 0)
	    rule->regs[rule->nregs++] = location_rule (regno, ops, nops);
	}
      else if (nops > 0)
	rule->pc = location_rule (0, ops, nops);
      else if (ops == NULL)
	rule->pc = (Ebl_Reg_Rule){ 0, EBL_RULE_REG, ra, 0 };
      else
	rule->outermost = true;
    }
  free (frame);
  return true;
}

static bool
visible_cfi (void *arg, GElf_Addr addr, Ebl_Frame_Rule *rule)
{
  Image *image = arg;
  return ((addr < image->hide_start || addr >= image->hide_end)
	  && image_cfi (image, addr, rule));
}

void
image_open (Image *image, const char *path)
{
  *image = (Image){
    .code = { .read = read_code, .cfi_rule = visible_cfi, .arg = image },
    .hide_end = UINT64_MAX
  };
  elf_version (EV_CURRENT);
  int fd = open (path, O_RDONLY);
  image->elf = elf_begin (fd, ELF_C_READ_MMAP, NULL);
  GElf_Ehdr ehdr;
  if (gelf_getehdr (image->elf, &ehdr) == NULL
      || elf_cntl (image->elf, ELF_C_FDREAD) != 0)
    error (EXIT_FAILURE, 0, "%s: %s", path, elf_errmsg (-1));
  close (fd);

  image->machine = ehdr.e_machine;
  image->reader = (ehdr.e_machine == EM_X86_64 ? &x86_64_code_reader
		   : ehdr.e_machine == EM_386  ? &i386_code_reader
					       : &aarch64_code_reader);
  image->cfi = dwarf_getcfi_elf (image->elf);
  for (int i = 0; gelf_getphdr (image->elf, i, &image->text) != NULL; i++)
    if (image->text.p_type == PT_LOAD && (image->text.p_flags & PF_X))
      {
	image->bytes = ((const uint8_t *) elf_rawfile (image->elf, NULL)
			+ image->text.p_offset);
	return;
      }
  error (EXIT_FAILURE, 0, "%s has no code", path);
}

void
image_close (Image *image)
{
  dwarf_cfi_end (image->cfi);
  elf_end (image->elf);
}

size_t
image_insn_length (Image *image, GElf_Addr addr)
{
  uint8_t bytes[X86_MAX_LENGTH];
  size_t size = read_code (image, addr, bytes, sizeof bytes);
  if (image->machine == EM_AARCH64)
    return size >= 4 ? 4 : 0;
  X86_Insn insn;
  return (x86_decode (bytes, size, image->machine == EM_X86_64, &insn)
	      ? insn.length
	      : 0);
}

Insn_Kind
image_insn_kind (Image *image, GElf_Addr addr)
{
  uint8_t bytes[X86_MAX_LENGTH] = { 0 };
  size_t size = read_code (image, addr, bytes, sizeof bytes);
  if (image->machine == EM_AARCH64)
    {
      uint32_t word = code_le32 (bytes);
      if (word == 0xd503201f || word >> 21 == 0x6a1)
	return INSN_PADDING;
      return word >> 26 == 0x25 || word >> 10 == 0x358fc0 ? INSN_CALL
							  : INSN_OTHER;
    }
  X86_Insn insn;
  x86_decode (bytes, size, image->machine == EM_X86_64, &insn);
  unsigned int opcode = insn.map << 8 | insn.opcode;
  if (opcode == 0x90 || opcode == 0x11f || opcode == 0xcc
      || code_le32 (bytes) == 0
      || (opcode == 0x8d && insn.reg == insn.base && insn.disp == 0
	  && insn.index == X86_NONE))
    return INSN_PADDING;
  return (opcode == 0xe8 && insn.imm != 0) || (opcode == 0xff && insn.reg == 2)
	     ? INSN_CALL
	     : INSN_OTHER;
}

static void
print_location (const Ebl_Reg_Rule *rule)
{
  if (rule->how == EBL_RULE_AT_CFA)
    printf ("[cfa%+d]", rule->offset);
  else if (rule->how == EBL_RULE_CFA)
    printf ("cfa%+d", rule->offset);
  else if (rule->how == EBL_RULE_AT_REG)
    printf ("[r%d%+d]", rule->base, rule->offset);
  else if (rule->how == EBL_RULE_REG)
    printf ("r%d%+d", rule->base, rule->offset);
  else
    printf ("?");
}

void
print_rule (const Ebl_Frame_Rule *rule)
{
  if (rule->outermost)
    {
      printf ("outermost");
      return;
    }
  printf ("%scfa=", rule->signal ? "signal " : "");
  print_location (&rule->cfa);
  printf (" pc=");
  print_location (&rule->pc);
  for (unsigned int i = 0; i < rule->nregs; i++)
    {
      printf (" r%d=", rule->regs[i].regno);
      print_location (&rule->regs[i]);
    }
}
