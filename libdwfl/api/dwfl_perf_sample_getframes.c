/* Call back for each frame of a perf sample.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "util/errors.h"
#include "walk/sample-walk.h"

/* One Dwfl_Frame stands for each frame in turn.  It has no registers of its
   own: dwfl_frame_reg knows it by its process's callbacks, and asks the walk.
 */
const Dwfl_Thread_Callbacks __libdwfl_sample_callbacks
    = { .next_thread = NULL };

/* To tell an activation, dwfl_frame_pc looks whether the next frame is a
   signal frame, and unwinds it if need be.  These answer for it.  */
static const Dwfl_Frame next_is_plain
    = { .pc_state = DWFL_FRAME_STATE_PC_SET };
static const Dwfl_Frame next_is_signal
    = { .pc_state = DWFL_FRAME_STATE_PC_SET, .signal_frame = true };

struct frames
{
  struct sample_walk walk;
  size_t depth;
  Dwfl_Frame *frame;
  int (*callback) (Dwfl_Frame *, void *);
  void *arg;
  int result;
};

int internal_function
__libdwfl_sample_frame_reg (Dwfl_Frame *frame, unsigned int regno,
			    Dwarf_Word *val)
{
  struct frames *frames = frame->thread->callbacks_arg;
  Dwarf_Word ignored;
  if (regno >= ebl_frame_nregs (frames->walk.ebl))
    return tracker_result (DWFL_E_INVALID_REGISTER);
  if (!__libdwfl_walk_catch_up (&frames->walk, frames->depth))
    return -1;

  const struct frame_state *state = &frames->walk.state;
  if (!(state->sp_inexact && regno == frames->walk.memory.arch->sp)
      && state_get (state, regno, val ?: &ignored))
    return 0;
  __libdwfl_seterrno (DWFL_E_REGISTER_VAL_UNKNOWN);
  return 1;
}

static inline __attribute__ ((always_inline)) Dwfl_Stop_Reason
call_back (void *arg, size_t depth, Dwarf_Addr pc,
	   Dwarf_Addr sp __attribute__ ((unused)), Dwfl_Unwound_Source source,
	   bool activation)
{
  struct frames *frames = arg;
  Dwfl_Frame *frame = frames->frame;
  frames->depth = depth;
  frame->pc = pc;
  frame->unwound_source = source;
  frame->unwound
      = (Dwfl_Frame *) (activation ? &next_is_signal : &next_is_plain);

  int result = frames->callback (frame, frames->arg);
  if (likely (result == DWARF_CB_OK))
    return WALK_ON;
  frames->result = result;
  return DWFL_STOP_CALLBACK;
}

int
dwfl_perf_sample_getframes (Dwfl *dwfl, Elf *elf, pid_t pid, pid_t tid,
			    const void *stack, size_t stack_size,
			    const Dwarf_Word *regs, uint32_t n_regs,
			    uint64_t perf_regs_mask, uint32_t abi,
			    int (*callback) (Dwfl_Frame *, void *), void *arg)
{
  Dwfl_Perf_Sample sample = { .pid = pid,
			      .stack = stack,
			      .stack_size = stack_size,
			      .regs = regs,
			      .regs_mask = perf_regs_mask,
			      .n_regs = n_regs,
			      .abi = abi };
  if (elf != NULL)
    {
      /* No machine has this number, which makes for the right error.  */
      GElf_Ehdr ehdr;
      sample.machine = gelf_getehdr (elf, &ehdr) != NULL && ehdr.e_machine != 0
			   ? ehdr.e_machine
			   : UINT16_MAX;
    }

  struct frames frames;
  if (!__libdwfl_walk_begin (&frames.walk, dwfl, &sample))
    return -1;

  Dwfl_Process process = { .dwfl = dwfl,
			   .pid = pid,
			   .callbacks = &__libdwfl_sample_callbacks,
			   .ebl = frames.walk.ebl };
  Dwfl_Thread thread
      = { .process = &process, .tid = tid, .callbacks_arg = &frames };
  Dwfl_Frame frame
      = { .thread = &thread, .pc_state = DWFL_FRAME_STATE_PC_SET };
  frames.frame = &frame;
  frames.callback = callback;
  frames.arg = arg;
  frames.result = -1;

  return (walk_frames (&frames.walk, call_back, &frames, MAX_FRAMES)
		  == DWFL_STOP_COMPLETE
	      ? 0
	      : frames.result);
}
