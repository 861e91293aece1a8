/* Find out how to read a perf sample.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "sample-walk.h"

#if defined __x86_64__
# define HOST_MACHINE EM_X86_64
#elif defined __i386__
# define HOST_MACHINE EM_386
#elif defined __aarch64__
# define HOST_MACHINE EM_AARCH64
#else
# define HOST_MACHINE EM_NONE
#endif

uint64_t
dwfl_perf_sample_preferred_regs_mask (GElf_Half machine)
{
  Ebl *ebl = ebl_openbackend_machine (machine);
  if (ebl == NULL)
    {
      __libdwfl_seterrno (DWFL_E_NOMEM);
      return 0;
    }
  uint64_t mask = ebl_perf_regs_mask (ebl);
  ebl_closebackend (ebl);
  return mask;
}

/* Get TRACKER's back end for samples of MACHINE.  */
static Dwfl_Error
get_backend (Dwfl_Process_Tracker *tracker, GElf_Half machine, Ebl **eblp)
{
  const size_t room = sizeof tracker->backends / sizeof (Ebl *);
  Dwfl_Error error = DWFL_E_NOERROR;
  pthread_mutex_lock (&tracker->lock);
  size_t i = 0;
  while (i < room - 1 && tracker->backends[i] != NULL
	 && ebl_get_elfmachine (tracker->backends[i]) != machine)
    i++;
  assert (i < room - 1 || tracker->backends[i] == NULL);

  *eblp = tracker->backends[i] ?: ebl_openbackend_machine (machine);
  if (*eblp == NULL)
    error = DWFL_E_NOMEM;
  else if (ebl_perf_arch (*eblp) != NULL)
    tracker->backends[i] = *eblp;
  else
    {
      ebl_closebackend (*eblp);
      error = DWFL_E_NO_UNWIND;
    }
  pthread_mutex_unlock (&tracker->lock);
  return error;
}

/* Return the machine of TRACKED's files.  */
static GElf_Half
files_machine (struct dwfl_tracked *tracked)
{
  Dwfl *dwfl = tracked->dwfl;
  if (tracked->machine == EM_NONE && dwfl->process != NULL)
    tracked->machine = ebl_get_elfmachine (dwfl->process->ebl);
  for (Dwfl_Module *mod = dwfl->modulelist;
       mod != NULL && tracked->machine == EM_NONE; mod = mod->next)
    if (__libdwfl_module_bind (mod) == DWFL_E_NOERROR)
      tracked->machine = mod->shared->ehdr.e_machine;
  return tracked->machine ?: HOST_MACHINE;
}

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
  Dwfl_Error error = get_backend (tracked->tracker, machine, &format.ebl);
  if (error != DWFL_E_NOERROR)
    return error;
  const Ebl_Perf_Arch *arch = ebl_perf_arch (format.ebl);
  error = get_backend (tracked->tracker,
		       sample->abi == EBL_PERF_ABI_32 ? arch->machine_32
						      : arch->machine_64,
		       &format.ebl);
  if (error != DWFL_E_NOERROR)
    return error;

  if (!ebl_perf_sample_layout (format.ebl, sample->regs_mask, sample->n_regs,
			       &format.layout))
    return DWFL_E_SAMPLE_REGISTERS;
  format.arch = ebl_perf_arch (format.ebl);

  /* The tables noted in the mappings were checked against the old machine.  */
  if (format.arch != tracked->format.arch)
    for (size_t i = 0; i < tracked->nmappings; i++)
      {
	struct dwfl_mapping *mapping = &tracked->mappings[i];
	mapping->tables[false] = mapping->tables[true] = NULL;
	mapping->spans = NULL;
      }
  tracked->trail.count = 0;
  tracked->format = format;
  return DWFL_E_NOERROR;
}

/* The rules of an untracked Dwfl are cached too, by a tracker of its own.  */
static Dwfl_Error
track_alone (Dwfl *dwfl)
{
  Dwfl_Process_Tracker *tracker
      = INTUSE (dwfl_process_tracker_begin) (dwfl->callbacks);
  if (tracker == NULL || __libdwfl_track (tracker, dwfl) != DWFL_E_NOERROR)
    {
      INTUSE (dwfl_process_tracker_end) (tracker);
      return DWFL_E_NOMEM;
    }
  dwfl->tracked->own_tracker = true;
  return DWFL_E_NOERROR;
}

static Dwfl_Error
prepare (Dwfl *dwfl, const Dwfl_Perf_Sample *sample)
{
  /* Where DWFL is in no such block, this merely does no good.  */
  const size_t wanted
      = offsetof (struct tracked_block, tracked.trail.frames[12]);
#pragma GCC unroll 16
  for (size_t at = offsetof (Dwfl, tracked); at < wanted; at += 64)
    __builtin_prefetch ((void *) ((uintptr_t) dwfl + at));

  if (unlikely (dwfl->tracked == NULL) && track_alone (dwfl) != DWFL_E_NOERROR)
    return DWFL_E_NOMEM;
  struct dwfl_tracked *tracked = dwfl->tracked;
  tracked->stop = DWFL_STOP_ERROR;

  if (unlikely (sample->regs == NULL
		|| (sample->stack == NULL && sample->stack_size != 0)))
    return DWFL_E_INVALID_ARGUMENT;
  if (unlikely (tracked->pid == 0) && sample->pid > 0
      && __libdwfl_dwfltab_add (tracked, sample->pid) != DWFL_E_NOERROR)
    return DWFL_E_NOMEM;

  GElf_Half machine
      = sample->machine ?: tracked->machine ?: files_machine (tracked);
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
  if (tracker_result (prepare (dwfl, sample)) != 0)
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
