/* What live sampling needs to know of the machine that it runs on.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_HOST_H
#define PROFILE_HOST_H 1

#include <stdint.h>
#include ELFUTILS_HEADER (dwfl)

/* The machine whose registers the kernel samples, and the position of the
   stack pointer among the preferred ones.  */
#if defined __x86_64__
# define HOST_MACHINE EM_X86_64
# define HOST_SP_INDEX 7
#elif defined __i386__
# define HOST_MACHINE EM_386
# define HOST_SP_INDEX 7
#elif defined __aarch64__
# define HOST_MACHINE EM_AARCH64
# define HOST_SP_INDEX 31
#else
# define HOST_MACHINE EM_NONE
# define HOST_SP_INDEX 0
#endif

/* SAMPLE must have its registers.  */
static inline Dwarf_Addr
sample_sp (const Dwfl_Perf_Sample *sample)
{
  return sample->regs[HOST_SP_INDEX];
}

#endif /* host.h */
