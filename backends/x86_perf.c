/* Linux perf samples of x86_64 and i386.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "eblcode.h"
#include "eblperf.h"

/* The kernel numbers the registers alike for both.  Its header is not used,
   since that exists only on x86 hosts.  */
enum
{
  AX,
  BX,
  CX,
  DX,
  SI,
  DI,
  BP,
  SP,
  IP,
  R8 = 16,
  R15 = 23
};

#define BIT(n) (UINT64_C (1) << (n))
#define BITS(first, last) (BIT ((last) + 1) - BIT (first))

#define X86_COMMON                                                            \
 .machine_32 = EM_386, .machine_64 = EM_X86_64, .pc_bit = IP, .result = 0

static const int8_t x86_64_regnos[] = {
  0,  3,  2,  1,  4,  5,  6,  7,  16, /* AX to IP.  */
  -1, -1, -1, -1, -1, -1, -1,	      /* Flags and segments.  */
  8,  9,  10, 11, 12, 13, 14, 15,     /* R8 to R15.  */
};

const Ebl_Perf_Arch x86_64_perf_arch = {
  X86_COMMON,
  .preferred_mask = BITS (AX, IP) | BITS (R8, R15),
  .regnos = x86_64_regnos,
  .nbits = sizeof x86_64_regnos,
  .word_size = 8,
  .sp = 7,
  .fp = 6,
  .ra = 16,
  .pc_mask = UINT64_MAX,
  /* rbx, rbp, and r12 to r15.  */
  .callee_saved = { BIT (3) | BIT (6) | BITS (12, 15) },
  .code_reader = &x86_64_code_reader,
};

static const int8_t i386_regnos[] = {
  [AX] = 0, [BX] = 3, [CX] = 1, [DX] = 2, [SI] = 6,
  [DI] = 7, [BP] = 5, [SP] = 4, [IP] = 8,
};

const Ebl_Perf_Arch i386_perf_arch = {
  X86_COMMON,
  .preferred_mask = BITS (AX, IP),
  .regnos = i386_regnos,
  .nbits = sizeof i386_regnos,
  .word_size = 4,
  .sp = 4,
  .fp = 5,
  .ra = 8,
  .pc_mask = UINT32_MAX,
  /* ebx, ebp, esi and edi.  */
  .callee_saved = { BIT (3) | BITS (5, 7) },
  .code_reader = &i386_code_reader,
};
