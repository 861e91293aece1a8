/* CPython, which calls each function through a trampoline with its name.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <system.h>
#include "runtime.h"

#define ENDBR64 "\xf3\x0f\x1e\xfa"
/* sub $8,%rsp; call *%rcx; add $8,%rsp; ret */
#define PLAIN "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3"
/* push %rbp; mov %rsp,%rbp; call *%rcx; pop %rbp; ret */
#define FRAMED "\x55\x48\x89\xe5\xff\xd1\x5d\xc3"
#define TRAMPOLINE(bytes)                                                     \
 {                                                                            \
  bytes, sizeof (bytes) - 1                                                   \
 }

/* All trampolines of a build are alike, and the size tells which they are.  On
   AArch64 they keep a frame pointer.  */
static const struct
{
  const char *bytes;
  size_t size;
} trampolines[] = {
  TRAMPOLINE (PLAIN),
  TRAMPOLINE (ENDBR64 PLAIN),
  TRAMPOLINE (FRAMED),
  TRAMPOLINE (ENDBR64 FRAMED),
};

static void
describe (GElf_Half machine, Dwarf_Addr address __attribute__ ((unused)),
	  Dwfl_Code *code)
{
  if (!startswith (code->name, "py::"))
    return;

  /* The table in a jitdump is one for the first kind, whatever the build.  */
  code->eh_frame_size = 0;
  for (size_t i = 0; i < sizeof trampolines / sizeof *trampolines; i++)
    if (machine == EM_X86_64 && code->bytes == NULL
	&& code->end - code->start == trampolines[i].size)
      code->bytes = trampolines[i].bytes;
}

const struct runtime cpython_runtime = {
  .files = { "python", "python[0-9]*", "libpython[0-9]*" },
  .hosts_others = true,
  .setting = { "PYTHONPERFSUPPORT", "1", false },
  .live_helps = true,
  .callers_advice
  = N_ ("The trampolines of -X perf and PYTHONPERFSUPPORT are known "
	"by\n/tmp/perf-PID.map: keep that."),
  .describe = describe,
};
