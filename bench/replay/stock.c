/* The peer that is stock libdwfl, with a Dwfl for each process.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include "classic.h"

static const struct step *current;

static pid_t
next_thread (Dwfl *dwfl __attribute__ ((unused)),
	     void *arg __attribute__ ((unused)), void **thread_arg)
{
  if (*thread_arg != NULL)
    return 0;
  *thread_arg = &current;
  return current->space->pid;
}

static bool
memory_read (Dwfl *dwfl __attribute__ ((unused)), Dwarf_Addr address,
	     Dwarf_Word *word, void *arg __attribute__ ((unused)))
{
  return step_read (current, address, word);
}

static bool
set_registers (Dwfl_Thread *thread, void *arg __attribute__ ((unused)))
{
  return dwfl_thread_state_registers (thread, 0, DWARF_REGS, current->regs);
}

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
  static const Dwfl_Callbacks callbacks
      = { .find_elf = dwfl_linux_proc_find_elf,
	  .find_debuginfo = no_debuginfo };
  static const Dwfl_Thread_Callbacks thread_callbacks
      = { .next_thread = next_thread,
	  .memory_read = memory_read,
	  .set_initial_registers = set_registers };
  if (space->peer == NULL)
    {
      space->peer = dwfl_begin (&callbacks);
      require (space->peer != NULL
		   && dwfl_attach_state (space->peer, modules->file->elf,
					 space->pid, &thread_callbacks, NULL),
	       "cannot start a Dwfl");
    }
  report_modules (space->peer, modules, count);
}

void
peer_unwind (const struct step *step, struct stack *stack)
{
  current = step;
  dwfl_getthread_frames (step->space->peer, step->space->pid, push_pc, stack);
}

void
peer_exit (struct space *space)
{
  dwfl_end (space->peer);
}
