/* What a back end knows of Linux perf samples.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _EBLPERF_H
#define _EBLPERF_H 1

#include <libebl.h>

/* The values of the kernel's enum perf_sample_regs_abi.  */
#define EBL_PERF_ABI_32 1
#define EBL_PERF_ABI_64 2

/* No back end that unwinds samples has more registers in a frame.  */
#define EBL_PERF_MAX_REGS 128

/* Registers go by their DWARF numbers unless they are called perf bits.  All
   these machines are little-endian, and their stacks grow down.  */
typedef struct ebl_perf_arch
{
  /* The machines whose samples this machine's kernel also delivers, by ABI,
     or EM_NONE.  */
  GElf_Half machine_32;
  GElf_Half machine_64;

  uint64_t preferred_mask;
  /* The register of each perf bit below NBITS, or -1.  */
  const int8_t *regnos;
  uint8_t nbits;
  uint8_t pc_bit;

  uint8_t word_size;
  uint8_t sp;
  /* FP points to a frame record: the caller's FP, then the return address.  */
  uint8_t fp;
  /* The register that a frame's pc is in, as its callee left it.  */
  uint8_t ra;
  /* The register that has the result of a system call.  */
  uint8_t result;

  /* Whether calls put the return address in RA and not on the stack.  A frame
     record can then lie anywhere in its frame, not just at the top.  */
  bool link_register;
  /* The bits of a saved return address that are the address.  */
  Dwarf_Addr pc_mask;
  uint64_t callee_saved[EBL_PERF_MAX_REGS / 64];

  const struct ebl_code_reader *code_reader;
} Ebl_Perf_Arch;

/* Indexes into the registers of samples with one mask.  */
typedef struct
{
  int pc;
  int sp;
  int fp; /* Or -1.  */
} Ebl_Perf_Layout;

/* Return EBL's description, or NULL if it cannot unwind samples.  The calls
   after the next need one.  */
extern const Ebl_Perf_Arch *ebl_perf_arch (Ebl *ebl) __nonnull_attribute__ (1);

/* Return the registers that a profiler should ask for, or 0.  */
extern uint64_t ebl_perf_regs_mask (Ebl *ebl) __nonnull_attribute__ (1);

/* Find pc, sp and fp among the N_REGS registers of a sample with MASK.
   Return false if N_REGS does not fit MASK, or pc or sp is not there.  */
extern bool ebl_perf_sample_layout (Ebl *ebl, uint64_t mask, uint32_t n_regs,
				    Ebl_Perf_Layout *layout)
    __nonnull_attribute__ (1, 4);

/* Copy SAMPLE, the registers that MASK names, to their places in REGS, and
   make KNOWN a bitmap of those.  */
extern void ebl_perf_sample_registers (Ebl *ebl, const Dwarf_Word *sample,
				       uint64_t mask,
				       Dwarf_Word regs[EBL_PERF_MAX_REGS],
				       uint64_t known[EBL_PERF_MAX_REGS / 64])
    __nonnull_attribute__ (1, 2, 4, 5);

extern const Ebl_Perf_Arch x86_64_perf_arch attribute_hidden;
extern const Ebl_Perf_Arch i386_perf_arch attribute_hidden;
extern const Ebl_Perf_Arch aarch64_perf_arch attribute_hidden;

#endif /* eblperf.h */
