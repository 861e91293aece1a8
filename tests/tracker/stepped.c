/* A program with many kinds of frame, to be stepped through.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile int sink;

static int
by_value (const void *a, const void *b)
{
  return *(const int *) a - *(const int *) b;
}

static void
handler (int signo)
{
  int numbers[] = { signo, 3, 40, 1, 9 };
  qsort (numbers, 5, sizeof *numbers, by_value);
  sink = numbers[2];
}

static __attribute__ ((noinline)) void
realigned (int size)
{
  char aligned[64] __attribute__ ((aligned (64)));
  unsigned char variable[size];
  snprintf (aligned, sizeof aligned, "%d %s", size, "text");
  memset (variable, aligned[0], size);
  raise (SIGUSR1);
  sink = variable[sink & 7];
}

int
main (int argc, char **argv __attribute__ ((unused)))
{
  sigaction (SIGUSR1, &(struct sigaction){ .sa_handler = handler }, NULL);
  raise (SIGSTOP);
  realigned (argc + 40);
  sink = (int) time (NULL);
  _exit (0);
}
