/* The peer that is framehop.  The work is in framehop.rs.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include "peer.h"

extern void *framehop_begin (void);
extern void framehop_end (void *process);
extern void framehop_add (void *process, uint64_t bias, uint64_t low,
			  uint64_t high, const struct section *eh_frame,
			  const struct section *eh_frame_hdr);
extern size_t framehop_unwind (void *process, uint64_t pc, uint64_t sp,
			       uint64_t fp, const void *stack, size_t size,
			       uint64_t *pcs, size_t max);

void
peer_begin (const char *variant __attribute__ ((unused)))
{
}

void
peer_event (const struct step *step __attribute__ ((unused)))
{
}

void
peer_modules (struct space *space, const struct module *modules, size_t count)
{
  if (space->peer == NULL)
    space->peer = framehop_begin ();
  for (const struct module *module = modules; count-- > 0; module++)
    framehop_add (space->peer, module->bias, module->file->low,
		  module->file->high, &module->file->eh_frame,
		  &module->file->eh_frame_hdr);
}

void
peer_unwind (const struct step *step, struct stack *stack)
{
  const Dwfl_Perf_Sample *user = &step->event.sample.user;
  stack->depth
      = framehop_unwind (step->space->peer, step->regs[DWARF_PC],
			 step->regs[DWARF_SP], step->regs[DWARF_FP],
			 user->stack, user->stack_size, stack->pcs, MAX_DEPTH);
}

void
peer_exit (struct space *space)
{
  framehop_end (space->peer);
}
