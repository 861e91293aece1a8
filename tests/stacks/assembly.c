/* Call the function of x86_64-frames.s that the first argument names.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "burn.h"
#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>

typedef void function (void (*) (void));

void leaf (void);

FUNCTION void
leaf (void)
{
  PAD (40);
  SPIN ();
}

static FUNCTION void
handler (int signo __attribute__ ((unused)))
{
  BURN leaf ();
  _exit (0);
}

/* This is built with frame pointers, so that following one wrongly would give
   a stack that looks right but lacks middle.  */
static FUNCTION void
middle (function *callee)
{
  BURN callee (leaf);
}

static FUNCTION void
outer (function *callee)
{
  middle (callee);
  KEEP ();
}

int
main (int argc, char **argv)
{
  MUST (argc == 2 && signal (SIGILL, handler) != SIG_ERR);
  void *code = dlsym (RTLD_DEFAULT, argv[1]);
  MUST (code != NULL);
  if (strncmp (argv[1], "jit_", 4) == 0)
    {
      void *page = mmap (NULL, 4096, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      MUST (page != MAP_FAILED);
      code = memcpy (page, code, 64);
      MUST (mprotect (page, 4096, PROT_READ | PROT_EXEC) == 0);
    }
  outer ((function *) code);
  KEEP ();
  return 0;
}
