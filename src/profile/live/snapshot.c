/* Reading the stack of a blocked thread, without disturbing it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* ptrace would give all registers, but makes some system calls fail with
   EINTR.  /proc gives little more than the stack pointer and the pc.  */

#include <config.h>

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "../common/host.h"
#include "snapshot.h"

#define LINE_SIZE 256
#define X86_DI_BIT 5

static int
open_proc (pid_t tid, const char *name)
{
  char path[64];
  snprintf (path, sizeof path, "/proc/%d/%s", tid, name);
  return open (path, O_RDONLY | O_CLOEXEC);
}

static bool
read_line (int fd, char line[LINE_SIZE])
{
  ssize_t length = pread (fd, line, LINE_SIZE - 1, 0);
  line[length > 0 ? length : 0] = '\0';
  return length >= 0;
}

/* Return the number that is the COUNTth word from the end of LINE, or 0.  */
static uint64_t
last_word (const char *line, int count)
{
  const char *space = line + strlen (line);
  while (space != NULL && count-- > 0)
    space = memrchr (line, ' ', space - line);
  return space != NULL ? strtoull (space, NULL, 0) : 0;
}

static void
add_register (struct snapshot *snapshot, int bit, uint64_t value)
{
  snapshot->sample.regs_mask |= UINT64_C (1) << bit;
  snapshot->regs[snapshot->sample.n_regs++] = value;
}

/* LINE ends in the stack pointer and the program counter.  In a system call,
   its six arguments come before them.  */
static void
take_registers (struct snapshot *snapshot, const char *line)
{
  uint64_t sp = last_word (line, 2), pc = last_word (line, 1);
  bool wide = (sp | pc) >> 32 != 0;
  snapshot->sample.abi
      = wide ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32;
  /* vfork keeps its return address there.  */
  if (HOST_MACHINE == EM_X86_64 && wide && line[0] != '-')
    add_register (snapshot, X86_DI_BIT, last_word (line, 8));
  add_register (snapshot, HOST_SP_BIT, sp);
  add_register (snapshot, HOST_SP_BIT + 1, pc);
}

/* FD is the file "syscall" of TID.  */
static int
copy_stack (struct snapshot *snapshot, pid_t tid, int fd)
{
  char before[LINE_SIZE], after[LINE_SIZE];
  if (!read_line (fd, before))
    return errno;
  uint64_t sp = last_word (before, 2);
  if (sp == 0)
    return EAGAIN;
  take_registers (snapshot, before);

  /* Linux stops short at the first page that it cannot read.  */
  struct iovec ours = { snapshot->stack, sizeof snapshot->stack };
  struct iovec theirs = { (void *) (uintptr_t) sp, sizeof snapshot->stack };
  ssize_t got = process_vm_readv (tid, &ours, 1, &theirs, 1, 0);
  snapshot->sample.stack_size = got > 0 ? got : 0;
  return read_line (fd, after) && strcmp (before, after) == 0 ? 0 : EAGAIN;
}

int
snapshot_take (struct snapshot *snapshot, pid_t pid, pid_t tid)
{
  snapshot->sample = (Dwfl_Perf_Sample){
    .size = sizeof snapshot->sample,
    .pid = pid,
    .tid = tid,
    .regs = snapshot->regs,
    .stack = snapshot->stack,
    .machine = HOST_MACHINE,
  };
  int fd = open_proc (tid, "syscall");
  if (fd < 0)
    return errno;
  int cause = copy_stack (snapshot, tid, fd);
  close (fd);
  return cause;
}

uint64_t
snapshot_runs (pid_t tid)
{
  char line[LINE_SIZE] = "";
  int fd = open_proc (tid, "schedstat");
  if (fd >= 0)
    {
      read_line (fd, line);
      close (fd);
    }
  return last_word (line, 1);
}
