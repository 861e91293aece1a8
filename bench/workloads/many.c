/* Many small processes that are all alive at once and take turns to work.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: many PROCESSES MILLISECONDS [MAPPINGS]

   Each runs this program anew and works for MILLISECONDS, one a turn.  First
   it maps the program's code MAPPINGS times, and then replaces each of those.
 */

#define _GNU_SOURCE 1
#include <err.h>
#include <fcntl.h>
#include <regex.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WORDS 200
#define PAGE 4096L
#define SELF "/proc/self/exe"

static int
compare (const void *a, const void *b)
{
  return strverscmp (a, b);
}

static void
sort_and_match (void)
{
  char words[WORDS][12];
  for (int i = 0; i < WORDS; i++)
    snprintf (words[i], sizeof words[i], "w%.3f", drand48 () * 100);
  qsort (words, WORDS, sizeof words[0], compare);

  regex_t pattern;
  if (regcomp (&pattern, "^w([0-9]+)\\.(1|2|3)+[0-9]*$", REG_EXTENDED) != 0)
    errx (1, "regcomp");
  regmatch_t parts[3];
  for (int i = 0; i < WORDS; i++)
    if (regexec (&pattern, words[i], 3, parts, 0) == 0)
      words[i][parts[1].rm_eo] = '\0';
  regfree (&pattern);
}

/* The pages are far enough apart to be modules that do not overlap.  */
static void
map_code (long count)
{
  const long stride = 16 * PAGE;
  int fd = open (SELF, O_RDONLY);
  char *room = mmap (NULL, (count + 1) * stride, PROT_NONE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (fd < 0 || room == MAP_FAILED)
    err (1, "cannot map " SELF);
  for (long i = 0; i < 2 * count; i++)
    if (mmap (room + (count - 1 - i % count) * stride, PAGE,
	      PROT_READ | PROT_EXEC,
	      MAP_PRIVATE | MAP_FIXED | (i < count ? 0 : MAP_ANONYMOUS), fd,
	      i < count ? PAGE : 0)
	== MAP_FAILED)
      err (1, "mmap");
}

/* The signals stay blocked, in the children too.  */
static sigset_t
block_signals (void)
{
  sigset_t set;
  sigemptyset (&set);
  sigaddset (&set, SIGUSR1);
  sigaddset (&set, SIGCHLD);
  sigprocmask (SIG_BLOCK, &set, NULL);
  return set;
}

static void
wait_for_turn (void)
{
  sigset_t set = block_signals ();
  if (sigwaitinfo (&set, NULL) != SIGUSR1)
    errx (1, "a process has ended early");
}

static void __attribute__ ((noreturn)) work (long mappings)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  map_code (mappings);
  while (kill (getppid (), SIGUSR1) == 0)
    {
      wait_for_turn ();
      for (clock_t end = clock () + CLOCKS_PER_SEC / 1000; clock () < end;)
	sort_and_match ();
    }
  err (1, "kill");
}

int
main (int argc, char **argv)
{
  if (argc < 3)
    errx (64, "usage: many PROCESSES MILLISECONDS [MAPPINGS]");
  long processes = strtol (argv[1], NULL, 10);
  long turns = strtol (argv[2], NULL, 10);
  if (processes <= 0)
    work (argc > 3 ? strtol (argv[3], NULL, 10) : 0);

  block_signals ();
  pid_t *pids = calloc (processes, sizeof *pids);
  argv[1] = "0";
  for (long i = 0; i < processes; i++)
    {
      if (pids == NULL
	  || posix_spawn (&pids[i], SELF, NULL, NULL, argv, environ) != 0)
	errx (1, "cannot start a process");
      wait_for_turn ();
    }
  for (long i = 0; i < turns * processes; i++)
    {
      kill (pids[i % processes], SIGUSR1);
      wait_for_turn ();
    }
  for (long i = 0; i < processes; i++)
    {
      kill (pids[i], SIGKILL);
      waitpid (pids[i], NULL, 0);
    }
  free (pids);
  return 0;
}
