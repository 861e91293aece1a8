/* What stock libdwfl and the tracker are both driven by.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef BENCH_CLASSIC_H
#define BENCH_CLASSIC_H 1

#include "measure.h"
#include "peer.h"

static inline void
report_modules (Dwfl *dwfl, const struct module *modules, size_t count)
{
  dwfl_report_begin_add (dwfl);
  for (const struct module *module = modules; count-- > 0; module++)
    require (dwfl_report_module (dwfl, module->file->path,
				 module->bias + module->file->low,
				 module->bias + module->file->high)
		 != NULL,
	     "dwfl_report_module");
  require (dwfl_report_end (dwfl, NULL, NULL) == 0, "dwfl_report_end");
}

static inline int
push_frame (Dwfl_Frame *frame, struct stack *stack, bool *activation)
{
  return (dwfl_frame_pc (frame, &stack->pcs[stack->depth], activation)
		  && ++stack->depth < MAX_DEPTH
	      ? DWARF_CB_OK
	      : DWARF_CB_ABORT);
}

static inline int
push_pc (Dwfl_Frame *frame, void *stack)
{
  return push_frame (frame, stack, NULL);
}

#endif /* classic.h */
