/* What a second thread gains on one tracker, and what a process costs it.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: sharing RECORDING

   The recording is loaded twice, with different PIDs.  Prints JSON.  */

#include <config.h>
#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include "measure.h"
#include "peer.h"

/* A virtual CPU can be slow for a second at a time.  */
#define ROUNDS 41
#define PASSES 4

static void
run_pass (const struct recording *recording, bool again)
{
  struct stack stack;
  for (size_t i = 0; i < recording->nsteps; i++)
    peer_step (&recording->steps[i], again, &stack);
}

static void *
run_passes (void *recording)
{
  for (int i = 0; i < PASSES; i++)
    run_pass (recording, true);
  return NULL;
}

/* Return how long both RECORDINGS take on the clock.  */
static double
run_both (struct recording *recordings, bool together)
{
  double start = nanoseconds (CLOCK_MONOTONIC);
  pthread_t thread;
  if ((errno = pthread_create (&thread, NULL, run_passes, recordings)) != 0)
    error_exit (errno, "pthread_create");
  if (together)
    run_passes (&recordings[1]);
  pthread_join (thread, NULL);
  if (!together)
    run_passes (&recordings[1]);
  return nanoseconds (CLOCK_MONOTONIC) - start;
}

static int
compare (const void *a, const void *b)
{
  double x = *(const double *) a, y = *(const double *) b;
  return (x > y) - (x < y);
}

static int
descriptors (void)
{
  DIR *dir = opendir ("/proc/self/fd");
  if (dir == NULL)
    error_exit (errno, "/proc/self/fd");
  int count = 0;
  while (readdir (dir) != NULL)
    count++;
  closedir (dir);
  return count;
}

int
main (int argc, char **argv)
{
  if (argc != 2)
    error_exit (0, "usage: %s RECORDING", argv[0]);
  struct recording recordings[2]
      = { recording_load (argv[1], 1), recording_load (argv[1], 1 << 20) };

  /* The second copy brings new processes and no new file.  */
  int held = descriptors ();
  peer_begin ("getframes");
  run_pass (&recordings[0], false);
  double memory = anonymous_bytes ();
  run_pass (&recordings[1], false);
  memory = anonymous_bytes () - memory;
  held = descriptors () - held;

  double gains[ROUNDS];
  for (int i = 0; i < ROUNDS; i++)
    gains[i] = run_both (recordings, false) / run_both (recordings, true);
  qsort (gains, ROUNDS, sizeof *gains, compare);
  printf ("{\"threads\": %.2f, \"memory\": %.0f, \"descriptors\": %d}\n",
	  gains[ROUNDS / 2], memory / recordings[1].nsampled_spaces, held);
  return 0;
}
