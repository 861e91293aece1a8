/* The parts of a sample that perf and Sysprof lay out alike.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include "scratch.h"

void
take_chain (struct cursor *cursor, uint64_t count, struct scratch *scratch,
	    struct sample *sample)
{
  const unsigned char *entries = take (cursor, count, 8);
  if (entries == NULL)
    return;

  uint64_t context = CONTEXT_USER;
  size_t kernel = 0;
  size_t user = 0;
  for (size_t i = 0; i < count; i++)
    {
      uint64_t entry = load64 (entries + 8 * i, cursor->swap);
      if (context == CONTEXT_USER_DEFERRED)
	scratch->cookie = entry;
      else if (entry >= CONTEXT_LOWEST)
	context = entry;
      else if (context == CONTEXT_KERNEL && user == 0)
	scratch->chain[kernel++] = entry;
      else if (context == CONTEXT_USER)
	scratch->chain[kernel + user++] = entry;
    }
  sample->kernel_chain = scratch->chain;
  sample->kernel_depth = kernel;
  sample->user_chain = scratch->chain + kernel;
  sample->user_depth = user;
  sample->user_omitted = context == CONTEXT_USER_DEFERRED;
}

void
take_registers (struct cursor *cursor, uint64_t mask, struct scratch *scratch,
		struct sample *sample)
{
  size_t count = __builtin_popcountll (mask);
  const unsigned char *values = take (cursor, count, 8);
  if (values == NULL)
    return;

  for (size_t i = 0; i < count; i++)
    scratch->regs[i] = load64 (values + 8 * i, cursor->swap);
  sample->user.regs = scratch->regs;
  sample->user.regs_mask = mask;
  sample->user.n_regs = count;
}
