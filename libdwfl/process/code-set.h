/* The generated code of a process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CODE_SET_H
#define _CODE_SET_H 1

#include "process/tracked.h"

/* A copy of a Dwfl_Code, and the rules that have been asked of it.  */
struct code_range
{
  Dwfl_Code code;
  /* The set's turn at which the finder last vouched for it, or NOT_FOUND.  */
  uint64_t turn;
  struct rule_table *rules;
  unsigned char data[]; /* What CODE points to.  */
};

#define NOT_FOUND UINT64_MAX

struct code_set
{
  struct code_range **ranges; /* Sorted and disjoint.  */
  size_t count, room;

  /* The rules outlive their ranges, as the finder can end those in the middle
     of a walk.  Few of them differ.  */
  struct chain_table rules;

  uint64_t turn;
  uint64_t trusted_turn; /* What was found before it is asked for again.  */
  bool finding;
};

/* Add a copy of CODE, which is valid, in place of all that it overlaps.  */
extern Dwfl_Error __libdwfl_code_add (struct dwfl_tracked *tracked,
				      const Dwfl_Code *code) internal_function;

extern void __libdwfl_code_remove (struct dwfl_tracked *tracked,
				   Dwarf_Addr start, Dwarf_Addr end)
    internal_function;

extern void __libdwfl_code_clear (struct dwfl_tracked *tracked)
    internal_function;

/* Give TO, which has none, the code that was reported in FROM.  */
extern Dwfl_Error __libdwfl_code_copy (struct dwfl_tracked *to,
				       const struct dwfl_tracked *from)
    internal_function;

/* Return the range that is known to hold ADDR, or NULL.  */
extern struct code_range *
__libdwfl_code_known (const struct dwfl_tracked *tracked, Dwarf_Addr addr)
    internal_function;

/* Likewise, but first ask the finder unless it has answered at the current
   turn or, if CURRENT is false, at a trusted one.  That can end any range.  */
extern struct code_range *__libdwfl_code_find (struct dwfl_tracked *tracked,
					       Dwarf_Addr addr, bool current)
    internal_function;

#endif /* code-set.h */
