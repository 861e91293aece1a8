/* Call fsync 30 times from one place and 10 times from another, and cause
   2000 page faults in a third.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <sys/mman.h>
#include <unistd.h>

#define APART __attribute__ ((noipa))

static APART void
often (void)
{
  for (int i = 0; i < 30; i++)
    fsync (-1);
}

static APART void
seldom (void)
{
  for (int i = 0; i < 10; i++)
    fsync (-1);
}

static APART void
fault (void)
{
  volatile char *page = mmap (NULL, 1, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < 2000; i++)
    {
      *page = 1;
      madvise ((void *) page, 1, MADV_DONTNEED);
    }
}

int
main (void)
{
  often ();
  seldom ();
  fault ();
  return 0;
}
