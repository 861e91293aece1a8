/* Time one unwinder on the samples of a recording.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: replay-PEER RECORDING VARIANT PASSES

   Prints, as JSON, the nanoseconds of CPU time for a frame in the first pass,
   with the end of every process, and in the best of PASSES more.  If PASSES is
   0, prints the stacks of one pass instead.  */

#include <config.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <libeu.h>
#include "measure.h"
#include "peer.h"

/* A profiler has just read the stacks that it unwinds.  So this many bytes of
   them are brought into the cache, and then timed.  */
#define BATCH_BYTES (256 * 1024)
#define CACHE_LINE 64

/* How far into a program's entry code its last call can be.  */
#define ENTRY_SIZE 64

struct pass
{
  double time;
  size_t frames;
  size_t complete;
};

/* The depth and outermost address of a sample's stack.  */
struct outcome
{
  size_t depth;
  uint64_t last;
};

static void
touch (const void *data, size_t size)
{
  for (size_t at = 0; at < size + CACHE_LINE - 1 && size > 0; at += CACHE_LINE)
    (void) ((const volatile char *) data)[MIN (at, size - 1)];
}

/* Touch the input in the steps from FIRST, but nothing of the peer's.  Returns
   where that ended.  */
static size_t
touch_batch (const struct recording *recording, size_t first)
{
  size_t i = first;
  for (size_t bytes = 0; i < recording->nsteps && bytes < BATCH_BYTES; i++)
    {
      const struct step *step = &recording->steps[i];
      const Dwfl_Perf_Sample *user = &step->event.sample.user;
      touch (step, sizeof *step);
      touch (step->space, sizeof *step->space);
      if (step->event.type == EVENT_MMAP)
	touch (step->event.mmap.name, strlen (step->event.mmap.name));
      if (step->event.type != EVENT_SAMPLE)
	continue;
      touch (step->regs, DWARF_REGS * sizeof *step->regs);
      touch (user->regs, user->n_regs * sizeof *user->regs);
      touch (user->stack, user->stack_size);
      bytes += user->stack_size;
    }
  return i;
}

/* Peers differ in what they call success, so none is asked.  */
static bool
is_root (const struct space *space, uint64_t pc)
{
  const struct module *module = space_module (space, pc);
  return (module != NULL
	  && pc - module->bias - module->file->entry < ENTRY_SIZE);
}

static struct pass
run_pass (const struct recording *recording, bool again,
	  struct outcome *outcomes)
{
  struct pass pass = { .time = 0 };
  struct stack stack;
  for (size_t i = 0; i < recording->nsteps;)
    {
      size_t end = touch_batch (recording, i);
      double start = nanoseconds (CLOCK_THREAD_CPUTIME_ID);
      for (; i < end; i++)
	{
	  peer_step (&recording->steps[i], again, &stack);
	  outcomes[i].depth = stack.depth;
	  outcomes[i].last = stack.depth > 0 ? stack.pcs[stack.depth - 1] : 0;
	}
      pass.time += nanoseconds (CLOCK_THREAD_CPUTIME_ID) - start;
    }

  for (size_t i = 0; i < recording->nsteps; i++)
    {
      pass.frames += outcomes[i].depth;
      pass.complete += is_root (recording->steps[i].space, outcomes[i].last);
    }
  return pass;
}

/* Return the time that it takes to end the processes that are left.  */
static double
end_processes (const struct recording *recording)
{
  struct space **spaces
      = xcalloc (recording->nsampled_spaces, sizeof (void *));
  size_t count = 0;
  for (size_t i = 0; i < recording->nsteps; i++)
    {
      struct space *space = recording->steps[i].space;
      if (space->sampled && space->peer != NULL)
	spaces[count++] = space;
      space->sampled = false;
    }

  double start = nanoseconds (CLOCK_THREAD_CPUTIME_ID);
  for (size_t i = 0; i < count; i++)
    peer_exit (spaces[i]);
  double time = nanoseconds (CLOCK_THREAD_CPUTIME_ID) - start;
  free (spaces);
  return time;
}

static void
print_stacks (const struct recording *recording)
{
  struct stack stack;
  for (size_t i = 0; i < recording->nsteps; i++)
    {
      peer_step (&recording->steps[i], false, &stack);
      for (size_t j = 0; j < stack.depth; j++)
	printf ("%" PRIx64 "%c", stack.pcs[j],
		j + 1 < stack.depth ? ' ' : '\n');
    }
}

int
main (int argc, char **argv)
{
  if (argc != 4)
    error_exit (0, "usage: %s RECORDING VARIANT PASSES", argv[0]);

  /* Stock libdwfl holds a descriptor for each module of each process.  */
  struct rlimit limit;
  getrlimit (RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit (RLIMIT_NOFILE, &limit);

  struct recording recording = recording_load (argv[1], 1);
  size_t size = recording.nsteps * sizeof (struct outcome);
  struct outcome *outcomes
      = mmap (NULL, size, PROT_READ | PROT_WRITE,
	      MAP_PRIVATE | MAP_ANON | MAP_POPULATE, -1, 0);
  if (outcomes == MAP_FAILED)
    error_exit (errno, "mmap");

  double memory = anonymous_bytes ();
  peer_begin (argv[2]);
  long passes = strtol (argv[3], NULL, 10);
  if (passes == 0)
    {
      print_stacks (&recording);
      return 0;
    }
  struct pass cold = run_pass (&recording, false, outcomes);
  memory = anonymous_bytes () - memory;
  double warm = cold.time;
  while (passes-- > 0)
    {
      struct pass pass = run_pass (&recording, true, outcomes);
      warm = MIN (warm, pass.time * cold.frames / pass.frames);
    }
  cold.time += end_processes (&recording);
  printf ("{\"cold\": %.2f, \"warm\": %.2f, \"complete\": %.2f, "
	  "\"frames\": %zu, \"samples\": %zu, \"processes\": %zu, "
	  "\"memory\": %.0f}\n",
	  cold.time / cold.frames, warm / cold.frames,
	  100.0 * cold.complete / recording.nsamples, cold.frames,
	  recording.nsamples, recording.nsampled_spaces, memory);
  return 0;
}
