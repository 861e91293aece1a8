/* LuaJIT, whose traces run in the frame of its interpreter.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <system.h>
#include "runtime.h"

/* On x86_64, a trace extends the interpreter's frame by two saved registers,
   and by what it spills.  One of the registers takes the place of the return
   address of the interpreter's last call, so no stack that is left over from
   such a call leads past it.  */
#define LEAST_FRAME 96
#define MAX_FRAME (LEAST_FRAME + 1024 + 256)

/* How far below its top the frame points to the previous one of its kind, and
   has the interpreter's pc.  The low bits of the former are flags.  */
#define PREVIOUS 48
#define SAVED_PC 56
#define FLAGS 3
#define MAX_STACK (UINT64_C (1) << 30)

static uint32_t
frame_size (const struct stack *stack, uint32_t after)
{
  const Dwfl_Perf_Sample *sample = &stack->event->sample.user;
  uint64_t sp = stack->details[stack->depth - 1].sp;
  uint64_t offset = sp - stack->details[0].sp;
  if (sample->machine != EM_X86_64 || offset > sample->stack_size)
    return 0;

  for (uint32_t size = MAX (after + 8, LEAST_FRAME);
       size <= MAX_FRAME && offset + size <= sample->stack_size; size += 8)
    {
      const char *top = (const char *) sample->stack + offset + size;
      uint64_t previous, pc, caller;
      memcpy (&previous, top - PREVIOUS, sizeof previous);
      memcpy (&pc, top - SAVED_PC, sizeof pc);
      memcpy (&caller, top - sizeof caller, sizeof caller);

      Dwfl_Mapping_Info info = { .size = sizeof info };
      if ((sp + size) % 16 == 0 && pc != 0
	  && (previous <= FLAGS || previous - (sp + size) < MAX_STACK)
	  && dwfl_mapping_info (stack->dwfl, caller, &info) == 0
	  && info.start <= caller && info.name != NULL)
	return size;
    }
  return 0;
}

const struct runtime luajit_runtime = {
  .files = { "luajit*", "libluajit*" },
  .callers_advice = N_ ("LuaJIT's traces need a stack copy of 2 KiB or more."),
  .names_advice = N_ ("Build LuaJIT with -DLUAJIT_USE_PERFTOOLS."),
  .frame_size = frame_size,
  .max_frame = MAX_FRAME,
};
