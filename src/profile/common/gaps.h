/* Where a profile lacks callers or names, counted so as to advise on it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_GAPS_H
#define PROFILE_GAPS_H 1

#include "event.h"
#include "intern.h"

/* See runtimes/runtime.h.  */
#define N_RUNTIMES 7
#define RUNTIME_CACHE_SIZE 64

/* It starts as zero.  The counts are of samples.  */
struct gaps
{
  /* Those with a frame that has no name, in each file that was found.  */
  struct intern stripped_files;
  /* Likewise in generated code, unless some of that got its name later.  */
  uint64_t nameless[N_RUNTIMES];
  bool named_later;
  /* So many files came that the later ones were not told apart.  */
  bool merged_files;

  struct
  {
    uint64_t generation; /* Of a process's map, plus 1.  */
    unsigned int runtime;
  } cache[RUNTIME_CACHE_SIZE];
};

/* Add COUNT to the value of PATH in FILES, which is a uint64_t.  */
void count_file (struct intern *files, const char *path, uint64_t count);

#endif /* gaps.h */
