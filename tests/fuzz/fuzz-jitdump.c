/* Fuzz the reader of jitdumps, and the unwinding of their code.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <system.h>
#include "../../src/profile/jit/jit-dump.h"

/* Small, so that inputs reach it.  */
#define MAX_BYTES 8192

static const Dwfl_Callbacks callbacks
    = { .find_elf = dwfl_process_tracker_find_elf };

/* Unwind from each byte at the start of RANGE, with that all over the stack.
 */
static void
use (struct jit_dump *dump, const struct jit_range *range, Dwfl *dwfl)
{
  Dwfl_Code code = { .size = sizeof code,
		     .start = range->start,
		     .end = range->last + 1,
		     .name = range->name };
  void *table = jit_dump_code (dump, range, &code);
  dwfl_report_code (dwfl, &code);
  free (table);

  for (uint64_t offset = 0; offset < 16; offset++)
    {
      uint32_t line;
      jit_dump_line (dump, range, offset % 2 ? "second.src" : NULL, offset,
		     &line);

      uint64_t stack[16];
      for (size_t i = 0; i < 16; i++)
	stack[i] = range->start + offset;
      Dwarf_Word regs[] = { 0x1040, 0x1000, range->start + offset };
      Dwfl_Perf_Sample sample = { sizeof sample, 1,	1, stack, sizeof stack,
				  regs,		 0x1c0, 3, 2,	  EM_X86_64 };
      Dwarf_Addr pcs[8];
      dwfl_perf_sample_getpcs (dwfl, &sample, pcs, NULL, 8);
    }
}

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  int fd = memfd_create ("input", MFD_CLOEXEC);
  if (fd < 0 || pwrite_retry (fd, data, size, 0) != (ssize_t) size)
    abort ();
  Dwfl_Process_Tracker *tracker = dwfl_process_tracker_begin (&callbacks);
  dwfl_process_tracker_report_exec (tracker, 1);
  Dwfl *dwfl = dwfl_process_tracker_find_pid (tracker, 1, NULL, NULL);

  struct jit_dump *dump = jit_dump_new (fd, "input", CLOCK_MONOTONIC, 1);
  struct jit_map *map = jit_map_new (MAX_BYTES);
  uint64_t count = 0;
  jit_dump_advance (dump, map, dwfl, UINT64_MAX, &count);

  /* The addresses of the functions are somewhere in the input.  */
  for (size_t at = 0, used = 0; at + 8 <= size && used < 16; at++)
    {
      uint64_t address;
      memcpy (&address, data + at, sizeof address);
      const struct jit_range *range = jit_map_find (map, address);
      if (range != NULL && ++used)
	use (dump, range, dwfl);
    }

  jit_map_free (map);
  jit_dump_free (dump);
  dwfl_process_tracker_end (tracker);
  return 0;
}
