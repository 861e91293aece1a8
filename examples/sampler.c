/* Sample a command with perf_event_open.  Nothing here is about unwinding.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <err.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include "sampler.h"

#if defined __x86_64__
# define MACHINE EM_X86_64
#elif defined __i386__
# define MACHINE EM_386
#elif defined __aarch64__
# define MACHINE EM_AARCH64
#else
# define MACHINE EM_NONE
#endif

#define FREQUENCY 250
#define STACK_SIZE 16384
/* What any user may lock for each CPU.  */
#define RING_SIZE ((size_t) 512 * 1024)

struct sampler
{
  const struct sampler_callbacks *callbacks;
  void *arg;
  uint64_t regs_mask;
  struct perf_event_mmap_page **rings;
  size_t nrings;
};

/* Start COMMAND, which waits until the returned descriptor is written to.  */
static int
start_command (char **command, pid_t *pid)
{
  int gate[2];
  if (pipe (gate) != 0 || (*pid = fork ()) < 0)
    err (2, "cannot start %s", command[0]);
  if (*pid > 0)
    {
      close (gate[0]);
      return gate[1];
    }

  char byte;
  close (gate[1]);
  if (read (gate[0], &byte, 1) == 1)
    {
      close (gate[0]);
      /* Standard output is for the profile.  */
      dup2 (STDERR_FILENO, STDOUT_FILENO);
      execvp (command[0], command);
      warn ("cannot run %s", command[0]);
    }
  _exit (127);
}

/* An event that children inherit needs a ring for each CPU.  */
static void
open_rings (struct sampler *sampler, pid_t pid)
{
  struct perf_event_attr attr = {
    .size = sizeof attr,
    .type = PERF_TYPE_SOFTWARE,
    .config = PERF_COUNT_SW_CPU_CLOCK,
    .freq = 1,
    .sample_freq = FREQUENCY,
    .sample_type = (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER
		    | PERF_SAMPLE_STACK_USER),
    .sample_regs_user = sampler->regs_mask,
    .sample_stack_user = STACK_SIZE,
    .exclude_kernel = 1,
    .disabled = 1,
    .enable_on_exec = 1,
    .inherit = 1,
    /* The records that keep the tracker's maps, each with its time.  */
    .mmap = 1,
    .mmap2 = 1,
    .comm = 1,
    .comm_exec = 1,
    .task = 1,
    .sample_id_all = 1,
    .use_clockid = 1,
    .clockid = CLOCK_MONOTONIC,
  };

  long cpus = sysconf (_SC_NPROCESSORS_CONF);
  sampler->rings = calloc (cpus, sizeof (void *));
  if (sampler->rings == NULL)
    err (2, "cannot sample");
  for (int cpu = 0; cpu < cpus; cpu++)
    {
      int fd = syscall (SYS_perf_event_open, &attr, pid, cpu, -1, 0UL);
      if (fd < 0 && errno == ENODEV) /* The CPU is offline.  */
	continue;
      if (fd < 0)
	err (2, "cannot sample: perf_event_open");
      void *ring = mmap (NULL, getpagesize () + RING_SIZE,
			 PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
      if (ring == MAP_FAILED)
	err (2, "cannot sample: mmap");
      close (fd);
      sampler->rings[sampler->nrings++] = ring;
    }
}

/* Copy SIZE bytes, from OFFSET past the tail of RING, which wraps around.  */
static void
peek (const struct perf_event_mmap_page *ring, size_t offset, void *to,
      size_t size)
{
  const char *data = (const char *) ring + ring->data_offset;
  size_t at = (ring->data_tail + offset) % RING_SIZE;
  size_t first = size < RING_SIZE - at ? size : RING_SIZE - at;
  memcpy (to, data + at, first);
  memcpy ((char *) to + first, data, size - first);
}

/* Return the time of RING's next record, or UINT64_MAX if it has none.  */
static uint64_t
next_time (const struct perf_event_mmap_page *ring)
{
  if (__atomic_load_n (&ring->data_head, __ATOMIC_ACQUIRE) == ring->data_tail)
    return UINT64_MAX;

  struct perf_event_header header;
  uint64_t time;
  peek (ring, 0, &header, sizeof header);
  peek (ring, header.type == PERF_RECORD_SAMPLE ? 16 : header.size - 8, &time,
	sizeof time);
  return time;
}

/* The words are: header, PID and TID, time, ABI, the registers, the size of
   the stack copy, that copy, and how much of it the kernel could fill.  */
static void
deliver_sample (const struct sampler *sampler, const union record *record)
{
  const uint64_t *words = record->words;
  if (words[3] == PERF_SAMPLE_REGS_ABI_NONE)
    return;

  uint32_t n_regs = __builtin_popcountll (sampler->regs_mask);
  const uint64_t *stack = &words[4 + n_regs + 1];
  Dwfl_Perf_Sample sample = {
    .size = sizeof sample,
    .pid = record->comm.pid,
    .tid = record->comm.tid,
    .machine = MACHINE,
    .abi = words[3],
    .regs = &words[4],
    .n_regs = n_regs,
    .regs_mask = sampler->regs_mask,
    .stack = stack,
    .stack_size = stack[-1] == 0 ? 0 : stack[stack[-1] / 8],
  };
  sampler->callbacks->sample (&sample, sampler->arg);
}

/* Merge the rings up to the present.  Whatever led to a record of before now,
   such as the mapping of a sample's code, is in some ring already.  */
static void
drain (const struct sampler *sampler)
{
  struct timespec now;
  clock_gettime (CLOCK_MONOTONIC, &now);
  for (;;)
    {
      struct perf_event_mmap_page *ring = NULL;
      uint64_t earliest = now.tv_sec * UINT64_C (1000000000) + now.tv_nsec;
      for (size_t i = 0; i < sampler->nrings; i++)
	{
	  uint64_t time = next_time (sampler->rings[i]);
	  if (time < earliest)
	    {
	      earliest = time;
	      ring = sampler->rings[i];
	    }
	}
      if (ring == NULL)
	return;

      union record record;
      peek (ring, 0, &record, sizeof record.header);
      peek (ring, 0, &record, record.header.size);
      __atomic_store_n (&ring->data_tail, ring->data_tail + record.header.size,
			__ATOMIC_RELEASE);
      if (record.header.type == PERF_RECORD_SAMPLE)
	deliver_sample (sampler, &record);
      else
	sampler->callbacks->event (&record, sampler->arg);
    }
}

int
sample_command (char **command, const struct sampler_callbacks *callbacks,
		void *arg)
{
  struct sampler sampler = {
    .callbacks = callbacks,
    .arg = arg,
    .regs_mask = dwfl_perf_sample_preferred_regs_mask (MACHINE),
  };
  if (sampler.regs_mask == 0)
    errx (2, "cannot sample: libdw does not unwind this machine's samples");

  pid_t pid;
  int gate = start_command (command, &pid);
  open_rings (&sampler, pid);
  if (write (gate, "", 1) != 1)
    err (2, "cannot start %s", command[0]);
  close (gate);

  int status = 0;
  for (bool running = true; running; drain (&sampler))
    {
      poll (NULL, 0, 5);
      running = waitpid (pid, &status, WNOHANG) == 0;
    }

  for (size_t i = 0; i < sampler.nrings; i++)
    munmap (sampler.rings[i], getpagesize () + RING_SIZE);
  free (sampler.rings);
  return WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
}
