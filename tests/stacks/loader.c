/* Load the libraries made from chain.c in awkward ways.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "burn.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

typedef void function (void);

static function *
middle_of (void *library)
{
  MUST (library != NULL);
  return (function *) dlsym (library, "middle");
}

static FUNCTION void
first (function *middle)
{
  PAD (72);
  middle ();
  KEEP ();
}

static FUNCTION void
second (function *middle)
{
  PAD (200);
  middle ();
  KEEP ();
}

/* Return a path to a memfd with the contents of the file at PATH.  */
static const char *
in_memory (const char *path)
{
  static char name[64];
  int fd = memfd_create ("plug-in", 0);
  MUST (sendfile (fd, open (path, O_RDONLY), NULL, 1 << 24) > 0);
  snprintf (name, sizeof name, "/proc/self/fd/%d", fd);
  return name;
}

int
main (int argc, char **argv)
{
  MUST (argc == 4);
  const char *how = argv[1];
  void *library = dlopen (
      strcmp (how, "memfd") == 0 ? in_memory (argv[2]) : argv[2], RTLD_NOW);
  function *middle = middle_of (library);
  first (middle);

  if (strcmp (how, "reuse") == 0)
    {
      /* No record tells of the unmapping.  */
      uintptr_t page = (uintptr_t) middle >> 12;
      dlclose (library);
      middle = middle_of (dlopen (argv[3], RTLD_NOW));
      MUST ((uintptr_t) middle >> 12 == page);
    }
  else if (strcmp (how, "twice") == 0)
    {
      MUST (mmap (NULL, 8192, PROT_READ, MAP_PRIVATE, open (argv[2], O_RDONLY),
		  0)
	    != MAP_FAILED);
      middle = middle_of (dlmopen (LM_ID_NEWLM, argv[2], RTLD_NOW));
    }
  else if (strcmp (how, "hole") == 0)
    {
      /* The library has unused code there, with its functions on both sides.
       */
      uintptr_t hole = (uintptr_t) dlsym (library, "hole");
      MUST (mmap ((void *) hole, 4096, PROT_READ | PROT_EXEC,
		  MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
	    != MAP_FAILED);
    }

  second (middle);
  KEEP ();
  return 0;
}
