/* Completing cut stacks from earlier ones of their thread.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>

#include "libeu.h"
#include "system.h"
#include "completer.h"

struct stitch
{
  struct completer completer;
  Dwfl_Stitcher *stitcher;
};

static size_t
complete (struct completer *completer, const struct stack *stack,
	  Dwarf_Addr *pcs, Dwfl_Frame_Detail *details, size_t max)
{
  Dwfl_Stitcher *stitcher = ((struct stitch *) completer)->stitcher;
  pid_t tid = stack->event->tid;
  size_t depth = 0;
  if (stack->stop == DWFL_STOP_TRUNCATED)
    depth = dwfl_stitcher_complete (stitcher, tid, pcs, details, stack->depth,
				    max);
  if (depth != 0 || stack->stop == DWFL_STOP_COMPLETE)
    dwfl_stitcher_remember (stitcher, tid, pcs, details,
			    depth ?: stack->depth);
  return depth;
}

static void
forget (struct completer *completer, pid_t tid)
{
  dwfl_stitcher_forget (((struct stitch *) completer)->stitcher, tid);
}

static void
free_stitch (struct completer *completer)
{
  dwfl_stitcher_end (((struct stitch *) completer)->stitcher);
  free (completer);
}

struct completer *
stitch_new (void)
{
  Dwfl_Stitcher *stitcher = dwfl_stitcher_begin (0);
  if (stitcher == NULL)
    {
      error (0, 0, _("cannot stitch: %s"), dwfl_errmsg (-1));
      return NULL;
    }
  struct stitch *stitch = xmalloc (sizeof *stitch);
  *stitch = (struct stitch){
    { .complete = complete, .forget = forget, .free = free_stitch }, stitcher
  };
  return &stitch->completer;
}
