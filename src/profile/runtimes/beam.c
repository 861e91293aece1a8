/* BEAM, where each Erlang process has a stack of its own.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <system.h>
#include "runtime.h"

static void
describe (GElf_Half machine __attribute__ ((unused)),
	  Dwarf_Addr address __attribute__ ((unused)), Dwfl_Code *code)
{
  /* The function that a process begins with returns to the start of this, and
     so to the end of its header.  The names in a perf map start with "$".  */
  if (startswith (code->name + (code->name[0] == '$'),
		  "erts_beamasm:normal_exit/0"))
    code->frame = DWFL_CODE_OUTERMOST;
}

const struct runtime beam_runtime = {
  .files = { "beam.smp", "beam.*.smp" },
  .setting = { "ERL_FLAGS", "+JPperf true", true },
  .callers_advice = N_ ("With erl +JPperf true, stacks end only where "
			"Erlang has called C, which runs\non another stack."),
  .names_advice = N_ ("Run erl with +JPperf true."),
  .describe = describe,
};
