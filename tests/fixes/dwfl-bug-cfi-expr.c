/* Test that no CFI expression makes the unwinder trap or leak.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <malloc.h>
#include <stddef.h>
#include <string.h>
#include <dwarf.h>
#include ELFUTILS_HEADER (dwfl)
#include "system.h"

#define PC 0x1000
#define RSP 7
#define RIP 16
#define WORD_IN_MEMORY 0x1111111111111111
#define LOWEST (1ULL << 63)
#define PUSH_LOWEST DW_OP_lit1, DW_OP_const1u, 63, DW_OP_shl

/* An x86_64 program whose one FDE takes the CFA from an expression, and
   gives the CFA as the return address.  */
static struct image
{
  Elf64_Ehdr ehdr;
  Elf64_Phdr phdr[2];
  uint8_t hdr[4];
  uint32_t hdr_pointer;
  uint32_t cie_length, cie_id;
  uint8_t cie[4], return_register, cie_program[3];
  uint32_t fde_length, fde_cie;
  uint64_t start, size;
  uint8_t def_cfa, expression_size, expression[14];
} image = {
#define AT(member) offsetof (struct image, member)
  .ehdr
  = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
		   BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB,
		   EV_CURRENT },
      .e_type = ET_EXEC,
      .e_machine = EM_X86_64,
      .e_phoff = AT (phdr),
      .e_phnum = 2 },
  .phdr = { { .p_type = PT_LOAD, .p_memsz = 2 * PC },
	    { .p_type = PT_GNU_EH_FRAME,
	      .p_offset = AT (hdr),
	      .p_vaddr = AT (hdr),
	      .p_filesz = 8 } },
  .hdr = { 1, DW_EH_PE_udata4, DW_EH_PE_omit, DW_EH_PE_omit },
  .hdr_pointer = AT (cie_length),
  .cie_length = 12,
  .cie = { 1, 0, 1, 1 },
  .return_register = RIP,
  .cie_program = { DW_CFA_val_offset, RIP, 0 },
  .fde_length = 36,
  .fde_cie = AT (fde_cie) - AT (cie_length),
  .start = PC,
  .size = 1,
  .def_cfa = DW_CFA_def_cfa_expression,
};

static int
find_elf (Dwfl_Module *mod __attribute__ ((unused)),
	  void **userdata __attribute__ ((unused)),
	  const char *name __attribute__ ((unused)),
	  Dwarf_Addr base __attribute__ ((unused)),
	  char **file_name __attribute__ ((unused)), Elf **elfp)
{
  *elfp = elf_memory ((char *) &image, sizeof image);
  return -1;
}

static pid_t
next_thread (Dwfl *dwfl __attribute__ ((unused)),
	     void *arg __attribute__ ((unused)), void **thread_argp)
{
  bool first = *thread_argp == NULL;
  *thread_argp = &image;
  return first;
}

static bool
memory_read (Dwfl *dwfl __attribute__ ((unused)),
	     Dwarf_Addr addr __attribute__ ((unused)), Dwarf_Word *result,
	     void *arg __attribute__ ((unused)))
{
  *result = WORD_IN_MEMORY;
  return true;
}

static bool
set_registers (Dwfl_Thread *thread, void *arg __attribute__ ((unused)))
{
  dwfl_thread_state_register_pc (thread, PC);
  return true;
}

static int
note_caller (Dwfl_Frame *frame, void *arg)
{
  Dwarf_Addr pc;
  if (dwfl_frame_pc (frame, &pc, NULL) && pc == PC)
    return DWARF_CB_OK;
  dwfl_frame_reg (frame, RSP, arg);
  return DWARF_CB_ABORT;
}

/* Return the CFA that the expression gives, or 0.  */
static Dwarf_Word
evaluate (const uint8_t *expression, size_t size)
{
  static const Dwfl_Callbacks callbacks = { .find_elf = find_elf };
  static const Dwfl_Thread_Callbacks thread_callbacks
      = { .next_thread = next_thread,
	  .memory_read = memory_read,
	  .set_initial_registers = set_registers };

  memset (image.expression, DW_CFA_nop, sizeof image.expression);
  memcpy (image.expression, expression, size);
  image.expression_size = size;

  Dwfl *dwfl = dwfl_begin (&callbacks);
  dwfl_report_module (dwfl, "image", 0, 2 * PC);
  dwfl_report_end (dwfl, NULL, NULL);
  bool attached = dwfl_attach_state (dwfl, NULL, 1, &thread_callbacks, NULL);
  assert (attached);
  Dwarf_Word cfa = 0;
  dwfl_getthread_frames (dwfl, 1, note_caller, &cfa);
  dwfl_end (dwfl);
  return cfa;
}

#define EXPECT(cfa, ...)                                                      \
 do                                                                           \
  {                                                                           \
   const uint8_t ops[] = { __VA_ARGS__ };                                     \
   assert (evaluate (ops, sizeof ops) == (cfa));                              \
  }                                                                           \
 while (0)

static size_t
heap_in_use (void)
{
#if defined __GLIBC__ && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
  return mallinfo2 ().uordblks;
#else
  return 0;
#endif
}

static void
fail_in_each_way (void)
{
  EXPECT (0, DW_OP_lit1, DW_OP_skip, 0xfd, 0xff);
  EXPECT (0, DW_OP_lit1, DW_OP_push_object_address);
  image.return_register = 99;
  EXPECT (0, DW_OP_lit1);
  image.return_register = RIP;
}

int
main (void)
{
  elf_version (EV_CURRENT);
  EXPECT (0x1111, DW_OP_lit0, DW_OP_deref_size, 2);
  EXPECT (LOWEST, PUSH_LOWEST, DW_OP_const1s, 0xff, DW_OP_div);
  EXPECT (LOWEST, PUSH_LOWEST, DW_OP_neg);
  EXPECT (LOWEST, PUSH_LOWEST, DW_OP_abs);
  EXPECT (5, DW_OP_lit8, DW_OP_const1u, 64, DW_OP_shl, DW_OP_plus_uconst, 5);
  EXPECT (5, DW_OP_lit8, DW_OP_const1u, 64, DW_OP_shr, DW_OP_plus_uconst, 5);
  EXPECT (-1ULL, PUSH_LOWEST, DW_OP_const1u, 64, DW_OP_shra);

  /* The first rounds fill malloc's caches, which count as in use.  */
  size_t before = 0;
  for (int round = 0; round < 200; round++)
    {
      if (round == 100)
	before = heap_in_use ();
      fail_in_each_way ();
    }
  assert (heap_in_use () < before + 1000);
  return 0;
}
