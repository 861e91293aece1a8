/* Samples like the kernel's, which a program takes of itself.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef _GNU_SOURCE
# define _GNU_SOURCE 1
#endif
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#include "snapshot.h"

/* Store the registers in the order of their perf bits, and return sp.  */
static uintptr_t
get_registers (struct snapshot *snapshot, const mcontext_t *context)
{
#if defined __x86_64__ || defined __i386__
# ifdef __x86_64__
  static const int order[]
      = { REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
	  REG_RBP, REG_RSP, REG_RIP, REG_R8,  REG_R9,  REG_R10,
	  REG_R11, REG_R12, REG_R13, REG_R14, REG_R15 };
  snapshot->regs_mask = 0xff01ff;
# else
  static const int order[] = { REG_EAX, REG_EBX, REG_ECX, REG_EDX, REG_ESI,
			       REG_EDI, REG_EBP, REG_ESP, REG_EIP };
  snapshot->regs_mask = 0x1ff;
# endif
  snapshot->n_regs = sizeof order / sizeof order[0];
  for (uint32_t i = 0; i < snapshot->n_regs; i++)
    snapshot->regs[i] = (uintptr_t) context->gregs[order[i]];
  return snapshot->regs[7];
#elif defined __aarch64__
  memcpy (snapshot->regs, context->regs, 31 * sizeof (uint64_t));
  snapshot->regs[31] = context->sp;
  snapshot->regs[32] = context->pc;
  snapshot->n_regs = 33;
  snapshot->regs_mask = (UINT64_C (1) << 33) - 1;
  return context->sp;
#else
  (void) snapshot;
  (void) context;
  fputs ("perf samples of this machine cannot be unwound\n", stderr);
  _exit (77);
#endif
}

void
snapshot_from_context (struct snapshot *snapshot, void *context)
{
  int saved_errno = errno;
  uintptr_t sp
      = get_registers (snapshot, &((ucontext_t *) context)->uc_mcontext);
  snapshot->abi = sizeof (void *) / 4;
  snapshot->stack_size = 0;

  /* A write fails, where a copy would crash, at the end of the stack.  It is
     made directly, so that sanitizers do not object to what it reads.  */
  int fds[2];
  if (pipe (fds) != 0)
    abort ();
  while (snapshot->stack_size < sizeof snapshot->stack)
    {
      size_t size = 4096 - (sp + snapshot->stack_size) % 4096;
      if (size > sizeof snapshot->stack - snapshot->stack_size)
	size = sizeof snapshot->stack - snapshot->stack_size;
      if (syscall (SYS_write, fds[1], sp + snapshot->stack_size, size) <= 0
	  || read (fds[0], snapshot->stack + snapshot->stack_size, size) <= 0)
	break;
      snapshot->stack_size += size;
    }
  close (fds[0]);
  close (fds[1]);
  errno = saved_errno;
}

static __thread struct snapshot *wanted;

static void
on_signal (int signo __attribute__ ((unused)),
	   siginfo_t *info __attribute__ ((unused)), void *context)
{
  snapshot_from_context (wanted, context);
}

__attribute__ ((noinline)) void
snapshot_take (struct snapshot *snapshot)
{
  const struct sigaction action
      = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };
  wanted = snapshot;
  if (sigaction (SIGUSR2, &action, NULL) != 0 || raise (SIGUSR2) != 0)
    abort ();
}
