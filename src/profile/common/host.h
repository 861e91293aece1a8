/* What live sampling needs to know of the machine that it runs on.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_HOST_H
#define PROFILE_HOST_H 1

#include <stdint.h>
#include ELFUTILS_HEADER (dwfl)

/* The machine whose registers the kernel samples, and the kernel's number for
   the stack pointer.  */
#if defined __x86_64__
# define HOST_MACHINE EM_X86_64
# define HOST_SP_BIT 7
#elif defined __i386__
# define HOST_MACHINE EM_386
# define HOST_SP_BIT 7
#elif defined __aarch64__
# define HOST_MACHINE EM_AARCH64
# define HOST_SP_BIT 31
#else
# define HOST_MACHINE EM_NONE
# define HOST_SP_BIT 0
#endif

/* SAMPLE must have its registers.  */
static inline Dwarf_Addr
sample_sp (const Dwfl_Perf_Sample *sample)
{
  uint64_t before = sample->regs_mask & ((UINT64_C (1) << HOST_SP_BIT) - 1);
  return sample->regs[__builtin_popcountll (before)];
}

#endif /* host.h */
