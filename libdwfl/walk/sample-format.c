/* Find out how to read a perf sample, and begin a walk through it.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process/tracker.h"
#include "util/sized-struct.h"
#include "walk/sample-format.h"

#if defined __x86_64__
# define HOST_MACHINE EM_X86_64
#elif defined __i386__
# define HOST_MACHINE EM_386
#elif defined __aarch64__
# define HOST_MACHINE EM_AARCH64
#else
# define HOST_MACHINE EM_NONE
#endif

static Dwfl_Error
set_format (struct dwfl_tracked *tracked, const Dwfl_Perf_Sample *sample,
	    GElf_Half machine)
{
  if (sample->abi != EBL_PERF_ABI_32 && sample->abi != EBL_PERF_ABI_64)
    return DWFL_E_SAMPLE_ABI;

  /* The machine may be the kernel's, or the program's before an exec.  */
  struct sample_format format = { .regs_mask = sample->regs_mask,
				  .n_regs = sample->n_regs,
				  .abi = sample->abi,
				  .machine = machine };
  Dwfl_Error error
      = __libdwfl_tracker_backend (tracked->tracker, machine, &format.ebl);
  if (error != DWFL_E_NOERROR)
    return error;
  const Ebl_Perf_Arch *arch = ebl_perf_arch (format.ebl);
  error = __libdwfl_tracker_backend (
      tracked->tracker,
      sample->abi == EBL_PERF_ABI_32 ? arch->machine_32 : arch->machine_64,
      &format.ebl);
  if (error != DWFL_E_NOERROR)
    return error;

  if (!ebl_perf_sample_layout (format.ebl, sample->regs_mask, sample->n_regs,
			       &format.layout))
    return DWFL_E_SAMPLE_REGISTERS;
  format.arch = ebl_perf_arch (format.ebl);

  /* The tables noted in the mappings were checked against the old machine.  */
  if (format.arch != tracked->format.arch)
    __libdwfl_forget_tables (tracked);
  tracked->format = format;
  return DWFL_E_NOERROR;
}

static Dwfl_Error
prepare (Dwfl *dwfl, const Dwfl_Perf_Sample *sample)
{
  /* Where DWFL is in no such block, this merely does no good.  */
  const size_t wanted = offsetof (struct tracked_block, tracked.source);
#pragma GCC unroll 16
  for (size_t at = offsetof (Dwfl, tracked); at < wanted; at += 64)
    __builtin_prefetch ((void *) ((uintptr_t) dwfl + at));

  /* The rules of an untracked Dwfl are cached too, by a tracker of its own. */
  if (unlikely (dwfl->tracked == NULL)
      && __libdwfl_track (NULL, dwfl) != DWFL_E_NOERROR)
    return DWFL_E_NOMEM;
  struct dwfl_tracked *tracked = dwfl->tracked;
  tracked->stop = DWFL_STOP_ERROR;

  if (unlikely (sample->regs == NULL
		|| (sample->stack == NULL && sample->stack_size != 0)))
    return DWFL_E_INVALID_ARGUMENT;
  if (unlikely (tracked->view.pid == 0) && sample->pid > 0
      && set_process_id (tracked, sample->pid) != DWFL_E_NOERROR)
    return DWFL_E_NOMEM;

  GElf_Half machine
      = sample->machine ?: tracked->machine ?: __libdwfl_files_machine (tracked) ?: HOST_MACHINE;
  const struct sample_format *format = &tracked->format;
  if (likely (format->arch != NULL && format->regs_mask == sample->regs_mask
	      && format->n_regs == sample->n_regs && format->abi == sample->abi
	      && format->machine == machine))
    return DWFL_E_NOERROR;
  return set_format (tracked, sample, machine);
}

bool internal_function
__libdwfl_walk_begin (struct sample_walk *walk, Dwfl *dwfl,
		      const Dwfl_Perf_Sample *sample)
{
  if (unlikely (dwfl == NULL) || tracker_result (prepare (dwfl, sample)) != 0)
    return false;

  const struct sample_format *format = &dwfl->tracked->format;
  Dwarf_Word mask = word_mask (format->arch);
  Dwarf_Addr sp = sample->regs[format->layout.sp] & mask;
  walk->tracked = dwfl->tracked;
  walk->ebl = format->ebl;
  walk->regs = sample->regs;
  /* No address in the copy may wrap around.  */
  walk->memory = (struct step_memory){
    .arch = format->arch,
    .stack = sample->stack,
    .base = sp,
    .size = sample->stack_size < mask - sp ? sample->stack_size : mask - sp,
  };
  walk->has_state = false;
  walk->state.sp_inexact = false;
  return true;
}

/* The padding after MACHINE stays padding; see sized-struct.h.  */
_Static_assert(sizeof (Dwfl_Perf_Sample) - END_OF (Dwfl_Perf_Sample, machine)
		   < __alignof__(Dwfl_Perf_Sample),
	       "a later member must start past the released size");

Dwfl_Error internal_function
__libdwfl_sample_in (Dwfl_Perf_Sample *to, const Dwfl_Perf_Sample *sample)
{
  return __libdwfl_sized_in (to, sizeof *to, END_OF (Dwfl_Perf_Sample, abi),
			     sample);
}
