/* Finding a frame pointer that a sample lacks, from the size of its frame.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "code_walk.h"

#define MAX_INSNS 2500

/* How far the frame pointer is above the stack pointer at some places.  */
typedef struct
{
  bool seen;
  bool varies;
  int32_t distance;
} Distance;

static void
measure (const Code_Walk *walk, const Code_Path *path, Distance *so_far)
{
  Code_Value fp = path->state.regs[walk->machine->fp];
  Code_Value sp = code_path_sp (walk, path);
  int32_t distance = (int32_t) ((uint32_t) fp.offset - sp.offset);
  so_far->varies |= (!code_comparable (fp, sp) || distance < 0
		     || (so_far->seen && distance != so_far->distance));
  so_far->seen = true;
  so_far->distance = distance;
}

bool
code_fp_distance (const Code_Machine *machine, const Ebl_Code *code,
		  GElf_Addr start, GElf_Addr end, GElf_Addr addr,
		  int32_t *distance)
{
  Code_Text text = { .machine = machine, .code = code };
  Code_Walk walk;
  walk.text = &text;
  walk.machine = machine;
  walk.budget = MAX_INSNS;
  walk.hurries = false;
  walk.lax = false;
  Code_Path path;
  code_walk_start (&walk, &path, start);

  Distance at_addr = { .seen = false }, at_calls = { .seen = false };
  for (bool more = true; more;)
    if (path.pc < start || path.pc >= end)
      more = code_walk_next (&walk, &path);
    else
      {
	Code_Insn insn;
	code_lift (&text, path.pc, &insn);
	if (path.pc <= addr && addr < insn.next)
	  measure (&walk, &path, &at_addr);
	if (code_is_call (&insn))
	  measure (&walk, &path, &at_calls);
	more = code_walk_step (&walk, &path, &insn);
      }

  /* ADDR may lie behind a jump table.  Compilers make a frame of one size for
     the whole function, unless that pushes arguments or calls alloca.  */
  const Distance *result = at_addr.seen ? &at_addr : &at_calls;
  *distance = result->distance;
  return result->seen && !result->varies && !walk.sp_varies;
}
