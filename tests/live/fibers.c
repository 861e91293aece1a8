/* Coroutines that take turns, on stacks in the midst of much other data.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <time.h>
#include <ucontext.h>

#define FIBERS 64
#define STACK_WORDS 16384L

static ucontext_t scheduler, fibers[FIBERS];
static int current;

static void
fiber (void)
{
  for (;;)
    {
      for (volatile int i = 0; i < 100000; i++)
	continue;
      swapcontext (&fibers[current], &scheduler);
    }
}

int
main (void)
{
  /* No two pages are alike, so that copies of them cannot be packed.  */
  static unsigned long long heap[FIBERS * STACK_WORDS];
  for (long i = 0; i < FIBERS * STACK_WORDS; i++)
    heap[i] = i * 0x9e3779b97f4a7c15;

  for (int i = 0; i < FIBERS; i++)
    {
      getcontext (&fibers[i]);
      fibers[i].uc_stack.ss_sp = heap + i * STACK_WORDS;
      fibers[i].uc_stack.ss_size = STACK_WORDS * sizeof *heap;
      makecontext (&fibers[i], fiber, 0);
    }
  for (; clock () < CLOCKS_PER_SEC / 5; current = (current + 1) % FIBERS)
    swapcontext (&scheduler, &fibers[current]);
  return 0;
}
