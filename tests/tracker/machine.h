/* The registers of each machine, as the tests know them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef MACHINE_H
#define MACHINE_H 1

#include "check.h"

#define MAX_REGS 33

/* This is on purpose not taken from the back ends.  */
struct machine
{
  GElf_Half machine;
  size_t word_size;
  uint64_t regs_mask;
  uint32_t n_regs;
  unsigned int sp, pc; /* DWARF numbers; AArch64's pc has none.  */
  uint64_t callee_saved;
  const unsigned char *regnos; /* In the order of a sample.  */
};

static inline const struct machine *
find_machine (GElf_Half machine)
{
  static const unsigned char x86_64[]
      = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15 };
  static const unsigned char x86_32[] = { 0, 3, 1, 2, 6, 7, 5, 4, 8 };
  static const unsigned char aarch64[] = {
    0,	1,  2,	3,  4,	5,  6,	7,  8,	9,  10, 11, 12, 13, 14, 15, 16,
    17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32,
  };
  static const struct machine machines[] = {
    { EM_X86_64, 8, 0xff01ff, 17, 7, 16, 0xf048, x86_64 },
    { EM_386, 4, 0x1ff, 9, 4, 8, 0xe8, x86_32 },
    { EM_AARCH64, 8, 0x1ffffffff, 33, 31, 32, 0x3ff80000, aarch64 },
  };
  size_t i = 0;
  while (machines[i].machine != machine)
    CHECK (++i < sizeof machines / sizeof machines[0]);
  return &machines[i];
}

#define MAX_FRAMES 64

/* All that an unwinder tells of each frame.  */
struct trace
{
  size_t count;
  size_t max;
  struct frame
  {
    Dwarf_Addr pc;
    bool activation;
    Dwfl_Unwound_Source source;
    uint64_t known;
    Dwarf_Word regs[MAX_REGS];
  } frames[MAX_FRAMES];
};

static inline int
trace_frame (Dwfl_Frame *state, void *arg)
{
  struct trace *trace = arg;
  struct frame *frame = &trace->frames[trace->count++];
  CHECK (dwfl_frame_pc (state, &frame->pc, &frame->activation));
  frame->source = dwfl_frame_unwound_source (state);
  frame->known = 0;
  for (unsigned int regno = 0; regno < MAX_REGS; regno++)
    if (dwfl_frame_reg (state, regno, &frame->regs[regno]) == 0)
      frame->known |= UINT64_C (1) << regno;
  return trace->count == trace->max ? DWARF_CB_ABORT : DWARF_CB_OK;
}

/* Put FRAME's registers in the order of a sample.  */
static inline void
sample_registers (const struct machine *m, const struct frame *frame,
		  Dwarf_Word regs[MAX_REGS])
{
  for (uint32_t i = 0; i < m->n_regs; i++)
    regs[i] = m->regnos[i] == m->pc ? frame->pc : frame->regs[m->regnos[i]];
}

#endif /* machine.h */
