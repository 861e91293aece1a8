/* Make allocations fail, in a program that is linked with --wrap for them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef ALLOCATOR_H
#define ALLOCATOR_H 1

#include <stdbool.h>
#include <stddef.h>

struct allocator
{
  size_t countdown; /* The allocation that brings this to 0 fails.  */
  bool lasting;	    /* So do all after it, while FAILED is set.  */
  bool failed;

  /* What is not yet freed.  */
  size_t blocks;
  size_t mapped_pages;
};

extern struct allocator allocator;

#endif /* allocator.h */
