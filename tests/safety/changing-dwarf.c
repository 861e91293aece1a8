/* Cut each file that holds DWARF, before and after that has been read.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "chain.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>

static const struct chain *chain;

/* How much has been asked of the files before one is cut.  */
enum warmth
{
  REPORTED,
  UNWOUND,
  DESCRIBED,
  WARMTHS
};

/* Return how many links are not described in full.  */
static size_t
count_partial (Dwfl *dwfl)
{
  size_t partial = 0;
  for (size_t n = 0; n < chain->count; n++)
    if (chain->in_link[n])
      {
	enum outcome outcome = chain_inlines (chain, dwfl, n, ABSENT);
	CHECK (outcome != WRONG);
	partial += outcome == ABSENT;
      }
  return partial;
}

static void
run (int fd, off_t size, enum warmth warmth)
{
  Dwfl_Process_Tracker *tracker
      = dwfl_process_tracker_begin (&chain_callbacks);
  for (size_t i = 0; i < chain->nmappings; i++)
    CHECK (dwfl_process_tracker_report_mmap (tracker, UNUSED_PID,
					     &chain->mappings[i])
	   == 0);
  Dwfl *dwfl = dwfl_of (tracker, UNUSED_PID);
  CHECK (warmth < UNWOUND || chain_frames (chain, dwfl) == RIGHT);
  CHECK (warmth < DESCRIBED || count_partial (dwfl) == 0);

  CHECK (ftruncate (fd, size) == 0);
  size_t partial = count_partial (dwfl);
  CHECK (warmth < DESCRIBED || partial == 0);
  CHECK (warmth > REPORTED || partial > 0);
  dwfl_process_tracker_end (tracker);
}

static void
cut (const char *path)
{
  struct stat st;
  int fd = open (path, O_RDWR);
  CHECK (fd >= 0 && fstat (fd, &st) == 0);
  void *bytes = malloc (st.st_size);
  CHECK (bytes != NULL && read (fd, bytes, st.st_size) == st.st_size);

  for (off_t size = 0; size <= 4096; size += 4096)
    for (enum warmth warmth = 0; warmth < WARMTHS; warmth++)
      {
	printf ("%s, size %d, warmth %d\n", path, (int) size, warmth);
	run (fd, size, warmth);
	CHECK (pwrite (fd, bytes, st.st_size, 0) == st.st_size);
      }
  free (bytes);
  close (fd);
}

/* usage: changing-dwarf LINK... -- FILE-TO-CUT...  */
int
main (int argc, char **argv)
{
  int links_end = 1;
  while (links_end < argc && strcmp (argv[links_end], "--") != 0)
    links_end++;
  CHECK (links_end + 1 < argc);
  argv[links_end] = NULL;
  setvbuf (stdout, NULL, _IOLBF, 0);
  chain = make_chain (argv + 1);

  /* Unload the libraries, or this program's own use of them would fault.  */
  for (int i = 1; i < links_end; i++)
    {
      void *library = dlopen (argv[i], RTLD_NOW);
      CHECK (dlclose (library) == 0 && dlclose (library) == 0);
    }

  for (int i = links_end + 1; i < argc; i++)
    cut (argv[i]);
  return 0;
}
