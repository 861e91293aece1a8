/* Linux perf samples of AArch64.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "eblcode.h"
#include "eblperf.h"

/* x0 to x30 and sp have their DWARF numbers.  The pc follows them.  */
static const int8_t regnos[] = {
  0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
  16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
};

const Ebl_Perf_Arch aarch64_perf_arch = {
  .machine_32 = EM_ARM,
  .machine_64 = EM_AARCH64,
  .preferred_mask = (UINT64_C (1) << 33) - 1,
  .regnos = regnos,
  .nbits = sizeof regnos,
  .pc_bit = 32,
  .word_size = 8,
  .sp = 31,
  .fp = 29,
  .ra = 30,
  .result = 0,
  .link_register = true,
  /* A sample does not say which bits authenticate a pointer.  They are those
     above the address, and Linux maps nothing above 48 bits unless it is
     asked to.  */
  .pc_mask = (UINT64_C (1) << 48) - 1,
  /* x19 to x29, and v8 to v15, which are 72 to 79.  */
  .callee_saved = { UINT64_C (0x7ff) << 19, UINT64_C (0xff) << 8 },
  .code_reader = &aarch64_code_reader,
};
