/* The source text around the lines that a profile has.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_EXCERPTS_H
#define PROFILE_EXCERPTS_H 1

#include "call-tree.h"

struct excerpt
{
  char *path; /* Of the file that was read.  */
  bool newer; /* It changed after some of its code was built.  */
  /* From line 1 on, and through printable.  Those left out are NULL.  */
  char **lines;
  size_t count;
};

/* Read the source files of TREE's frames.  One that is not at its path is
   looked for below DIRECTORY, unless that is empty.  EXCERPTS becomes a table
   from a frame's source to its struct excerpt, for the files that were read.
 */
void excerpts_read (struct intern *excerpts, const struct call_tree *tree,
		    const char *directory);

void excerpts_clear (struct intern *excerpts);

#endif /* excerpts.h */
