/* Frames of many shapes, for single-step.c to go through.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUNCTION __attribute__ ((noinline))

static volatile int sink;

struct big
{
  int words[6];
};

FUNCTION void
use (void *pointer)
{
  sink += *(char *) pointer;
}

FUNCTION int
compare (const void *a, const void *b)
{
  return *(const int *) a - *(const int *) b;
}

FUNCTION void
handler (int signo)
{
  sink += signo;
}

FUNCTION void
info_handler (int signo, siginfo_t *info, void *context)
{
  handler (signo);
  sink += info != context;
}

/* On i386 this removes a hidden argument as it returns.  */
FUNCTION struct big
make_big (int seed)
{
  struct big big = { { seed, sink } };
  use (&big);
  return big;
}

FUNCTION int
many_arguments (int a, int b, int c, int d, int e, int f, int g, int h, int i)
{
  return a + b + c + d + e + f + g + h + i + make_big (a).words[1];
}

FUNCTION int
variable_frame (int size)
{
  char *buffer = memset (alloca (size), 1, size);
  use (buffer);
  return buffer[size - 1];
}

FUNCTION int
realigned_frame (int size)
{
  char fixed[64] __attribute__ ((aligned (64))) = { 1 };
  char variable[size];
  variable[0] = 1;
  use (fixed);
  use (variable);
  return many_arguments (size, sink, 3, sink, 5, 6, sink, sink, fixed[0]);
}

FUNCTION int
recursive (int depth)
{
  if (depth < 0)
    abort ();
  return depth < 2 ? sink : recursive (depth - 1) * recursive (depth - 2) % 7;
}

FUNCTION int
tail_call (int value)
{
  return variable_frame (value + 20);
}

FUNCTION void
finish (void)
{
  sink = 0;
}

int
main (void)
{
  int numbers[] = { 5, 3, 9, 1, 7, 2 };
  qsort (numbers, 6, sizeof *numbers, compare);
  sink += recursive (4) & 1;
  sink += tail_call (numbers[0]) + realigned_frame (numbers[5]);

  struct sigaction action
      = { .sa_sigaction = info_handler, .sa_flags = SA_SIGINFO };
  sigaction (SIGUSR1, &action, NULL);
  signal (SIGUSR2, handler);
  raise (SIGUSR1);
  raise (SIGUSR2);

  /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
  if (vfork () == 0)
    _exit (0);
  wait (NULL);
  atexit (finish);
  return 0;
}
