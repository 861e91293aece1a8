/* A thread on each CPU, which takes that from the thread just sampled.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libeu.h"
#include "../common/clock.h"
#include "../complete/preemption.h"
#include "cpu-threads.h"

struct cpu_threads
{
  struct drain *drain;
  int end_fd; /* Readable once they are to end.  */
  size_t count;
  struct cpu_thread
  {
    const struct cpu_threads *all;
    const struct ring *ring;
    pthread_t thread;
  } each[];
};

/* Anyone may have short time slices (since Linux 6.12), but few a higher
   priority.  */
void
jump_the_queue (void)
{
#ifdef SYS_sched_setattr
  struct
  {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice, deadline, period;
  } attr = { .size = sizeof attr,
	     .policy = SCHED_OTHER,
	     .nice = getpriority (PRIO_PROCESS, 0),
	     .slice = MILLISECOND / 10 };
  if (sched_getscheduler (0) == SCHED_OTHER)
    syscall (SYS_sched_setattr, 0, &attr, 0);
#endif
  /* On Linux this is for the calling thread alone.  */
  setpriority (PRIO_PROCESS, 0, -20);
}

/* Move to CPU, unless the user has kept us away from it.  */
static void
move_to (int cpu)
{
  cpu_set_t set;
  if (sched_getaffinity (0, sizeof set, &set) == 0 && CPU_ISSET (cpu, &set))
    {
      CPU_ZERO (&set);
      CPU_SET (cpu, &set);
      sched_setaffinity (0, sizeof set, &set);
    }
}

static void *
run (void *arg)
{
  const struct cpu_thread *self = arg;
  struct drain *drain = self->all->drain;
  pthread_setname_np (pthread_self (), "stack-reader");
  move_to (self->ring->cpu);

  struct preemption preemption;
  preemption_init (&preemption);
  struct pollfd list[]
      = { { self->ring->fd, POLLIN, 0 }, { self->all->end_fd, POLLIN, 0 } };
  while (drain_await_hurry (drain))
    {
      preemption_wait (&preemption, list, 2);
      drain_rings (drain, &preemption);
    }
  preemption_free (&preemption);
  return NULL;
}

struct cpu_threads *
cpu_threads_start (struct drain *drain)
{
  const struct sampler *sampler = drain->sampler;
  struct cpu_threads *threads = xcalloc (
      1, sizeof *threads + sampler->n_cpus * sizeof (struct cpu_thread));
  threads->drain = drain;
  threads->end_fd = eventfd (0, EFD_CLOEXEC);
  for (; threads->end_fd >= 0 && threads->count < sampler->n_cpus;
       threads->count++)
    {
      struct cpu_thread *next = &threads->each[threads->count];
      next->all = threads;
      next->ring = &sampler->rings[threads->count * CHANNELS + SAMPLES];
      if (pthread_create (&next->thread, NULL, run, next) != 0)
	break;
    }
  if (threads->count == sampler->n_cpus)
    return threads;
  cpu_threads_end (threads);
  return NULL;
}

void
cpu_threads_end (struct cpu_threads *threads)
{
  if (threads == NULL)
    return;
  drain_end_waiting (threads->drain);
  if (threads->end_fd >= 0)
    {
      eventfd_write (threads->end_fd, 1);
      for (size_t i = 0; i < threads->count; i++)
	pthread_join (threads->each[i].thread, NULL);
      close (threads->end_fd);
    }
  free (threads);
}
