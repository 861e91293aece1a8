/* Following a jitdump, in which a JIT compiler saves its code.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JIT_DUMP_H
#define PROFILE_JIT_DUMP_H 1

#include <time.h>
#include "jit-map.h"

struct jit_dump;

/* Start on FD, which is called NAME in messages and is now ours.  It was
   mapped at TIME on CLOCK, the clock of all times below.  */
struct jit_dump *jit_dump_new (int fd, const char *name, clockid_t clock,
			       uint64_t time);

void jit_dump_free (struct jit_dump *dump);

/* Apply to MAP the records up to TIME, and add their number to *COUNT.
   Returns whether those are sure to be all.  */
bool jit_dump_advance (struct jit_dump *dump, struct jit_map *map, Dwfl *dwfl,
		       uint64_t time, uint64_t *count);

/* Give CODE, which is RANGE, its bytes and unwind table.  Returns what to free
   when those are no longer needed.  */
void *jit_dump_code (struct jit_dump *dump, const struct jit_range *range,
		     Dwfl_Code *code);

/* Return the source file of the byte at OFFSET in RANGE's function and set
 *LINE, or return NULL.  The result is valid until the next call on DUMP.  FILE
 *is NULL, or the likely result from a compiler that garbles its own.  */
const char *jit_dump_line (struct jit_dump *dump,
			   const struct jit_range *range, const char *file,
			   uint64_t offset, uint32_t *line);

#endif /* jit-dump.h */
