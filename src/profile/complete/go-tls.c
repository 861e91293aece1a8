/* Finding where a thread of a Go program keeps its running goroutine.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <string.h>
#include <sys/uio.h>

#include "system.h"
#include "../common/host.h"
#include "go-tls.h"

static bool
ends_at_switch (const struct stack *stack)
{
  size_t last = stack->depth - 1;
  Dwfl_Mapping_Info info;
  GElf_Off offset;
  if (stack->stop != DWFL_STOP_NO_UNWIND_INFO || last == 0
      || !stack_mapping (stack, last, &info) || info.module == NULL)
    return false;
  const char *name = dwfl_module_addrfunction (
      info.module, stack_address (stack, last), &offset);
  return (name != NULL
	  && (startswith (name, "runtime.asmcgocall")
	      || startswith (name, "runtime.cgocallback")
	      || startswith (name, "runtime.systemstack")));
}

static bool
peek (const struct stack *stack, Dwarf_Addr address, void *buffer, size_t size)
{
  struct iovec ours = { buffer, size };
  struct iovec theirs = { (void *) (uintptr_t) address, size };
  return (process_vm_readv (stack->event->tid, &ours, 1, &theirs, 1, 0)
	  == (ssize_t) size);
}

/* The offset depends on what other thread-local variables there are.  Each of
   those functions uses it just after its call.  */
bool
go_tls_offset (const struct stack *stack, int64_t *offset)
{
  Dwarf_Addr pc = stack->pcs[stack->depth - 1];
  unsigned char code[40];
  if (HOST_MACHINE != EM_X86_64 || !ends_at_switch (stack)
      || !peek (stack, pc, code, sizeof code))
    return false;

  int32_t operand;
  for (size_t at = 0; at + 9 <= sizeof code; at++)
    {
      /* A move to or from %fs:OFFSET; of $OFFSET to %rcx, in a PIE; and from
	 the GOT to %rcx, in a library.  */
      bool direct = code[at] == 0x64 && code[at + 4] == 0x25;
      bool in_got = memcmp (code + at, "\x48\x8b\x0d", 3) == 0;
      if (!direct && !in_got && memcmp (code + at, "\x48\xc7\xc1", 3) != 0)
	continue;
      memcpy (&operand, code + at + (direct ? 5 : 3), sizeof operand);
      *offset = operand;
      return !in_got || peek (stack, pc + at + 7 + operand, offset, 8);
    }
  return false;
}
