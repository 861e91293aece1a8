/* Stacks from the call chains that a recorder has unwound.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <string.h>
#include <system.h>
#include "chain.h"

enum
{
  ABI_32 = 1,
  ABI_64 = 2,
  ALL_REGS = 64,
};

/* Return whether the code at ADDRESS in STACK's process is of ABI and has no
   caller.  Only then can it be unwound to the end without any memory, so try
   that.  With ADDRESS in every register, it does not matter which is the pc.
 */
static bool
is_root (const struct stack *stack, Dwarf_Addr address, uint32_t abi)
{
  Dwarf_Word regs[ALL_REGS];
  for (size_t i = 0; i < ALL_REGS; i++)
    regs[i] = address;
  Dwfl_Perf_Sample probe = { .size = sizeof probe,
			     .pid = stack->event->pid,
			     .tid = stack->event->tid,
			     .regs = regs,
			     .regs_mask = UINT64_MAX,
			     .n_regs = ALL_REGS,
			     .abi = abi,
			     .machine = stack->event->sample.user.machine };
  Dwarf_Addr pc;
  return (dwfl_perf_sample_getpcs (stack->dwfl, &probe, &pc, NULL, 1) == 1
	  && dwfl_perf_sample_stop_reason (stack->dwfl) == DWFL_STOP_COMPLETE);
}

/* Go marks the base of a goroutine only on the stack, which a chain lacks.  */
static bool
is_goroutine_base (Dwfl_Module *module, Dwarf_Addr address)
{
  GElf_Off offset;
  const char *name = dwfl_module_addrfunction (module, address, &offset);
  return (name != NULL
	  && (strcmp (name, "runtime.goexit") == 0
	      || strcmp (name, "runtime.goexit.abi0") == 0));
}

/* Return whether STACK's last frame, which is in MODULE, has no caller.  */
static bool
ends_at_root (const struct stack *stack, Dwfl_Module *module)
{
  /* A chain does not say what word size its process has.  */
  Dwarf_Addr address = stack_address (stack, stack->depth - 1);
  return (is_root (stack, address, ABI_64)
	  || (address <= UINT32_MAX && is_root (stack, address, ABI_32))
	  || is_goroutine_base (module, address));
}

/* Cut STACK, which has frames, where they stop being code, and return why it
   ends.  */
static Dwfl_Stop_Reason
judge (struct stack *stack)
{
  Dwfl_Mapping_Info info, last = { .name = NULL };
  size_t recorded = stack->depth;
  size_t mapped = 0;
  for (; mapped < recorded; mapped++)
    if (stack_address (stack, mapped) - last.start < last.end - last.start)
      continue;
    else if (stack_mapping (stack, mapped, &info))
      last = info;
    else
      break;
  if (mapped == 0)
    return DWFL_STOP_NO_UNWIND_INFO;

  /* Where code keeps no frame pointer, the kernel has followed garbage.  */
  stack->depth = mapped;
  if (last.module != NULL && ends_at_root (stack, last.module))
    return DWFL_STOP_COMPLETE;
  if (mapped < recorded)
    return DWFL_STOP_BAD_FRAME;
  if (recorded < stack->event->sample.user_depth)
    return DWFL_STOP_TOO_DEEP;
  if (last.name != NULL && last.module == NULL)
    return DWFL_STOP_MISSING_FILE;
  /* The CPU keeps only the latest 16 or 32 calls.  */
  return (stack->event->sample.call_sites ? DWFL_STOP_TRUNCATED
					  : DWFL_STOP_NO_UNWIND_INFO);
}

void
chain_stack (struct stack *stack, Dwarf_Addr *pcs, Dwfl_Frame_Detail *details,
	     size_t max)
{
  const struct sample *sample = &stack->event->sample;
  stack->depth = MIN (sample->user_depth, max);
  for (size_t i = 0; i < stack->depth; i++)
    {
      pcs[i] = sample->user_chain[i];
      details[i] = (Dwfl_Frame_Detail){
	.source = i == 0 ? DWFL_UNWOUND_INITIAL_FRAME : DWFL_UNWOUND_NONE,
	.activation = i == 0 || sample->call_sites,
      };
    }

  /* Only a kernel thread's stack is whole without user frames.  */
  if (stack->depth != 0)
    stack->stop = judge (stack);
  else if (sample->kernel_depth != 0 && sample->user.n_regs == 0
	   && !sample->address_only)
    stack->stop = DWFL_STOP_COMPLETE;
  else
    stack->stop = DWFL_STOP_NO_UNWIND_INFO;
}
