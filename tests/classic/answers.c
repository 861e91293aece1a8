/* Carry out the commands on the command line, all in one process, so that each
   meets what the earlier ones have left in the cache.
   SPDX-License-Identifier: GPL-3.0-or-later

   symbols FILE, lines FILE, rows FILE, core CORE PROGRAM, process PID
		       Ask, and print the answers.
   limit N, brief 0|1, elf FILE, debug FILE, signature BITS, spacing N
		       Change a member of struct settings.  "-" is no file.
   run COMMAND         Run a shell command.
   inputs FILE OFFSET, scribble FILE, hold FILE, release
		       See ask.h.
   usage               Print the heap, mappings and descriptors to stderr.
   threads N           Carry out the rest in N threads at once.
   forks N             Carry out the rest in N children in turn, while two
		       threads of the parent keep doing so.  */

#include "ask.h"
#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

#define MAX_THREADS 16

/* A child that finds a lock taken by a thread of its parent waits for ever. */
#define CHILD_SECONDS 120

static void carry_out (char **words);

struct worker
{
  pthread_t thread;
  char **words;
  char *text;
  size_t size;
};

static atomic_bool forking;

static void *
work (void *arg)
{
  struct worker *worker = arg;
  do
    {
      free (worker->text);
      settings = (struct settings){ .out = open_memstream (&worker->text,
							   &worker->size) };
      REQUIRE (settings.out != NULL);
      carry_out (worker->words);
      REQUIRE (fclose (settings.out) == 0);
    }
  while (forking);
  return NULL;
}

static void
fork_one (char **words)
{
  fflush (stdout);
  pid_t pid = fork ();
  if (pid == 0)
    {
      alarm (CHILD_SECONDS);
      carry_out (words);
      _exit (fflush (stdout) != 0);
    }
  int status;
  REQUIRE (pid > 0 && waitpid (pid, &status, 0) == pid && status == 0);
}

static void
in_parallel (char **words, size_t threads, size_t forks)
{
  struct worker workers[MAX_THREADS];
  REQUIRE (threads <= MAX_THREADS);
  forking = forks > 0;
  for (size_t i = 0; i < threads; i++)
    {
      workers[i] = (struct worker){ .words = words };
      REQUIRE (pthread_create (&workers[i].thread, NULL, work, &workers[i])
	       == 0);
    }
  while (forks-- > 0)
    fork_one (words);
  forking = false;
  for (size_t i = 0; i < threads; i++)
    {
      REQUIRE (pthread_join (workers[i].thread, NULL) == 0);
      say ("%s", workers[i].text);
      free (workers[i].text);
    }
}

static void
print_usage (void)
{
  struct mallinfo2 heap = mallinfo2 ();
  size_t mappings = 0;
  FILE *maps = fopen ("/proc/self/maps", "r");
  REQUIRE (maps != NULL);
  for (int c; (c = getc (maps)) != EOF;)
    mappings += c == '\n';
  fclose (maps);
  glob_t fds;
  REQUIRE (glob ("/proc/self/fd/*", 0, NULL, &fds) == 0);
  fprintf (stderr, "usage %zu %zu %zu\n", heap.uordblks + heap.hblkhd,
	   mappings, fds.gl_pathc);
  globfree (&fds);
}

static const char *
next_word (char ***words)
{
  REQUIRE (**words != NULL);
  return *(*words)++;
}

static uint64_t
next_number (char ***words)
{
  return strtoull (next_word (words), NULL, 0);
}

static const char *
next_file (char ***words)
{
  const char *word = next_word (words);
  return strcmp (word, "-") == 0 ? NULL : word;
}

static void
carry_out (char **words)
{
  while (*words != NULL)
    {
      const char *command = next_word (&words);
#define IS(name) (strcmp (command, name) == 0)
      if (IS ("symbols"))
	ask_symbols (next_word (&words));
      else if (IS ("lines"))
	ask_lines (next_word (&words));
      else if (IS ("rows"))
	ask_rows (next_word (&words));
      else if (IS ("core"))
	{
	  const char *core = next_word (&words);
	  ask_core (core, next_file (&words));
	}
      else if (IS ("process"))
	ask_process (next_number (&words));
      else if (IS ("limit"))
	settings.limit = next_number (&words);
      else if (IS ("brief"))
	settings.brief = next_number (&words);
      else if (IS ("elf"))
	settings.elf_file = next_file (&words);
      else if (IS ("debug"))
	settings.debug_file = next_file (&words);
      else if (IS ("signature"))
	settings.signature = next_number (&words);
      else if (IS ("spacing"))
	settings.spacing = next_number (&words);
      else if (IS ("run"))
	REQUIRE (system (next_word (&words)) == 0);
      else if (IS ("inputs"))
	{
	  const char *path = next_word (&words);
	  print_inputs (path, next_number (&words));
	}
      else if (IS ("scribble"))
	scribble (next_word (&words));
      else if (IS ("hold"))
	hold_elf (next_word (&words));
      else if (IS ("release"))
	release_elf ();
      else if (IS ("usage"))
	print_usage ();
      else if (IS ("threads") || IS ("forks"))
	{
	  size_t count = next_number (&words);
	  in_parallel (words, IS ("forks") ? 2 : count,
		       IS ("forks") ? count : 0);
	  return;
	}
      else
	error_exit (0, "unknown command %s", command);
    }
}

int
main (int argc __attribute__ ((unused)), char **argv)
{
  settings.out = stdout;
  carry_out (argv + 1);
  return fflush (stdout) != 0;
}
