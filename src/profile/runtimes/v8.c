/* V8, as node has it.  Its instructions tell all about its frames.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "runtime.h"

const struct runtime v8_runtime = {
  .files = { "node", "nodejs", "node[-0-9 ]*", "libnode.so*" },
  .built_in_code = true,
  .setting = { "NODE_OPTIONS",
	       "--perf-basic-prof --interpreted-frames-native-stack", true },
  .callers_advice
  = N_ ("Run node with --perf-prof, so that its code is saved, or sample it "
	"live."),
  .names_advice = N_ ("Run node with --perf-basic-prof."),
  /* The size of the ELF header in the files that perf makes of a jitdump.  */
  .line_bias = 64,
};
