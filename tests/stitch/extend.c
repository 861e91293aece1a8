/* Test dwfl_perf_sample_extend on copies of our own stack.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#undef NDEBUG
#include <assert.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
#include ELFUTILS_HEADER (dwfl)

#if defined __x86_64__ && defined __LP64__ && defined __linux__

# define MAX 256
# define LEVELS 40

static char memory[1 << 20];
static size_t memory_size;
static Dwarf_Word regs[4]; /* bx, bp, sp and ip.  */
static volatile int returns;

static __attribute__ ((noinline)) void
descend (int level)
{
  if (level > 0)
    descend (level - 1);
  else
    {
      __asm__ volatile("mov %%rbx, (%0); mov %%rbp, 8(%0); mov %%rsp, 16(%0);"
		       "lea 0(%%rip), %%rax; mov %%rax, 24(%0)"
		       :
		       : "D"(regs)
		       : "rax", "memory");
      struct iovec to = { memory, sizeof memory };
      struct iovec from = { (void *) regs[2], sizeof memory };
      long page = sysconf (_SC_PAGESIZE);
      /* Sanitizers look at all that is asked for, so find the end first.  */
      from.iov_len = ((Dwarf_Word) environ | (page - 1)) + 1 - regs[2];
      ssize_t size = process_vm_readv (getpid (), &to, 1, &from, 1, 0);
      memory_size = size > 0 ? size : 0;
    }
  returns++;
}

static Dwarf_Addr whole[MAX];
static Dwfl_Frame_Detail whole_details[MAX];

/* Cut SAMPLE to DEPTH frames, and extend it to at most LIMIT from SIZE bytes
   of memory, in which the pc of frame CHANGED differs unless that is 0.  */
static size_t
extend (Dwfl *dwfl, Dwfl_Perf_Sample sample, size_t depth, size_t size,
	size_t changed, size_t limit)
{
  static char later[sizeof memory];
  memcpy (later, memory, size);
  if (changed != 0)
    later[whole_details[changed].sp - regs[2] - 8] ^= 1;

  Dwarf_Addr pcs[MAX];
  Dwfl_Frame_Detail details[MAX];
  sample.stack_size = whole_details[depth - 1].sp - regs[2];
  assert (dwfl_perf_sample_getpcs (dwfl, &sample, pcs, details, limit)
	  == (ssize_t) depth);
  size_t result = dwfl_perf_sample_extend (dwfl, &sample, later, size, pcs,
					   details, depth, limit);
  assert (memcmp (pcs, whole, (result ?: depth) * sizeof *pcs) == 0);
  assert (dwfl_perf_sample_stop_reason (dwfl)
	  == (result > 0 ? DWFL_STOP_COMPLETE : DWFL_STOP_TRUNCATED));
  return result;
}

int
main (void)
{
  descend (LEVELS + returns);
  if (memory_size == 0)
    {
      puts ("needs process_vm_readv");
      return 77;
    }

  static const Dwfl_Callbacks callbacks
      = { .find_elf = dwfl_process_tracker_find_elf,
	  .find_debuginfo = dwfl_standard_find_debuginfo };
  Dwfl_Process_Tracker *tracker = dwfl_process_tracker_begin (&callbacks);
  assert (dwfl_process_tracker_report_proc (tracker, getpid ()) == 0);
  Dwfl *dwfl = dwfl_process_tracker_find_pid (tracker, getpid (), NULL, NULL);
  Dwfl_Perf_Sample sample = { .size = sizeof sample,
			      .pid = getpid (),
			      .tid = getpid (),
			      .stack = memory,
			      .stack_size = memory_size,
			      .regs = regs,
			      .regs_mask = 0x1c2,
			      .n_regs = 4,
			      .abi = 2 };
  size_t depth
      = dwfl_perf_sample_getpcs (dwfl, &sample, whole, whole_details, MAX);
  assert (dwfl_perf_sample_stop_reason (dwfl) == DWFL_STOP_COMPLETE);
  assert (depth > LEVELS);

  assert (extend (dwfl, sample, 10, memory_size, 0, MAX) == depth);
  assert (extend (dwfl, sample, 5, memory_size, 0, MAX) == depth);
  assert (extend (dwfl, sample, 4, memory_size, 0, MAX) == 0);

  /* The structure is size-tagged here too.  */
  sample.size = offsetof (Dwfl_Perf_Sample, machine);
  assert (extend (dwfl, sample, 10, memory_size, 0, MAX) == depth);
  sample.size = sizeof sample;

  /* The thread may have moved on within the overlap, but not out of it.  */
  for (size_t frame = 1; frame < 10; frame++)
    assert (extend (dwfl, sample, 10, memory_size, frame, MAX)
	    == (frame < 6 ? depth : 0));

  /* Only a whole stack will do.  */
  assert (extend (dwfl, sample, 10, memory_size, 0, depth - 1) == 0);
  assert (extend (dwfl, sample, 10, whole_details[20].sp - regs[2], 0, MAX)
	  == 0);
  assert (extend (dwfl, sample, 10, 0, 0, MAX) == 0);

  dwfl_process_tracker_end (tracker);
  return 0;
}

#else

int
main (void)
{
  puts ("needs x86_64 Linux");
  return 77;
}

#endif
