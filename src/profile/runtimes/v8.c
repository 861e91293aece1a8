/* V8, as node has it.  Its instructions tell nearly all about its frames.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <libeu.h>
#include <system.h>
#include "runtime.h"

/* A baseline function, as in "JS:^name", has its frame made by a routine that
   it calls within so many bytes.  */
#define FRAMELESS_HEAD 32

static void
describe (GElf_Half machine, Dwarf_Addr address, Dwfl_Code *code)
{
  const char *colon = strchr (code->name, ':');
  if (machine != EM_X86_64 || colon == NULL || colon[1] != '^')
    return;

  Dwarf_Addr body = (code->whole ?: code->start) + FRAMELESS_HEAD;
  if (address >= body)
    clip_code (code, body, code->end);
  else
    {
      clip_code (code, code->start, body);
      code->bytes = NULL;
      code->frame = DWFL_CODE_FIXED;
    }
}

/* The file names in a jitdump are written from memory that has been freed. But
   a function is called as in "JS:*name /file.js:LINE:COLUMN".  */
static char *
source_file (const char *name)
{
  const char *start = strstr (name, " /") ?: strrchr (name, ' ');
  const char *column = strrchr (name, ':');
  const char *line = start != NULL && column > start
			 ? memrchr (start, ':', column - start)
			 : NULL;
  return line != NULL ? xstrndup (start + 1, line - start - 1) : NULL;
}

const struct runtime v8_runtime = {
  .files = { "node", "nodejs", "node[-0-9 ]*", "libnode.so*" },
  .built_in_code = true,
  .setting = { "NODE_OPTIONS",
	       "--perf-basic-prof --interpreted-frames-native-stack", true },
  .live_helps = true,
  .callers_advice
  = N_ ("Run node with --perf-prof, so that its code is saved."),
  .names_advice = N_ ("Run node with --perf-basic-prof."),
  /* The size of the ELF header in the files that perf makes of a jitdump.  */
  .line_bias = 64,
  .source_file = source_file,
  .describe = describe,
};
