/* A process with thousands of libraries, each of which does a little work.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: libraries FILE...

   Each FILE is a copy of this source built with -DLIBRARY -shared.  */

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <time.h>

#ifdef LIBRARY

long
work (long seed)
{
  for (int i = 0; i < 10000; i++)
    seed += random () % (i + 1);
  return seed;
}

#else

int
main (int argc, char **argv)
{
  long (*works[argc]) (long);
  for (int i = 1; i < argc; i++)
    {
      void *library = dlopen (argv[i], RTLD_NOW);
      if (library == NULL || (works[i] = dlsym (library, "work")) == NULL)
	errx (1, "%s", dlerror ());
    }
  while (clock () < 5 * CLOCKS_PER_SEC)
    for (int i = 1; i < argc; i++)
      works[i](i);
  return 0;
}

#endif
