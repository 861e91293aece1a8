/* A JIT compiler in miniature, for x86_64.
   SPDX-License-Identifier: GPL-3.0-or-later

   Each argument is a step: "run" spends some time below the generated code,
   "wait" does so until there is a file "go", and any other is a new name for
   that code in the map.  With a leading '!' it starts the map anew.  */

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret  */
static const char text[] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";

static void
spin (void)
{
  for (clock_t end = clock () + CLOCKS_PER_SEC / 10; clock () < end;)
    for (volatile int i = 0; i < 100000; i++)
      continue;
}

int
main (int argc, char **argv)
{
  void *code = mmap (NULL, sizeof text, PROT_READ | PROT_WRITE | PROT_EXEC,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert (code != MAP_FAILED);
  memcpy (code, text, sizeof text);

  void (*call) (void (*) (void)) = code;

  char path[64];
  sprintf (path, "/tmp/perf-%d.map", (int) getpid ());
  puts (path);
  for (int i = 1; i < argc; i++)
    if (strcmp (argv[i], "run") == 0)
      call (spin);
    else if (strcmp (argv[i], "wait") == 0)
      do
	call (spin);
      while (access ("go", F_OK) != 0);
    else
      {
	FILE *map = fopen (path, argv[i][0] == '!' ? "w" : "a");
	assert (map != NULL);
	fprintf (map, "%p %zx %s\n", code, sizeof text, argv[i]);
	fclose (map);
      }
  return 0;
}
