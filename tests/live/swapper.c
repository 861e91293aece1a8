/* Swaps one library for another while its parent, the profiler, is stopped
   and has no room for the news.
   SPDX-License-Identifier: GPL-3.0-or-later

   With the argument "stay" it lives on until the profiler has read its map,
   and with "leave" it is gone before that.  With WORK it is the library.  */

#include <assert.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifdef WORK

void
WORK (void)
{
  for (clock_t end = clock () + CLOCKS_PER_SEC / 10; clock () < end;)
    for (volatile int i = 0; i < 100000; i++)
      continue;
}

#else

static volatile int calls;

static __attribute__ ((noinline)) void
use_second (void *library)
{
  ((void (*) (void)) dlsym (library, "work_second")) ();
  calls++;
}

static bool
is_asleep (pid_t pid)
{
  char text[128];
  snprintf (text, sizeof text, "/proc/%d/stat", pid);
  FILE *file = fopen (text, "r");
  assert (file != NULL);
  bool asleep = fgets (text, sizeof text, file) && strstr (text, ") S ");
  fclose (file);
  return asleep;
}

int
main (int argc, char **argv)
{
  void *page = mmap (NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void *library = dlopen ("./first.so", RTLD_NOW);
  int opened = inotify_init ();
  assert (argc == 2 && page != MAP_FAILED && library != NULL && opened >= 0);

  pid_t profiler = getppid ();
  kill (profiler, SIGSTOP);
  for (int i = 0; i < 20000; i++)
    mprotect (page, 1, i % 2 == 0 ? PROT_EXEC : PROT_READ);
  dlclose (library);
  library = dlopen ("./second.so", RTLD_NOW);
  use_second (library);

  /* A child wakes the profiler once its end of the pipe shows us gone.  */
  int ends[2];
  char news[4096];
  if (strcmp (argv[1], "leave") == 0 && pipe (ends) == 0)
    {
      if (fork () != 0)
	return 0;
      close (ends[1]);
      return read (ends[0], news, 1) != 0 || kill (profiler, SIGCONT) != 0;
    }

  /* Reading the map is what makes it open the library.  */
  inotify_add_watch (opened, "second.so", IN_OPEN);
  kill (profiler, SIGCONT);
  alarm (60);
  if (read (opened, news, sizeof news) <= 0)
    return 1;

  /* It may have more of the map to read, or hear of another loss.  */
  for (int idle = 0; idle < 10; usleep (10000))
    idle = is_asleep (profiler) ? idle + 1 : 0;
  return 0;
}

#endif
