/* Room for the parts of an event that are copied out of its record.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SCRATCH_H
#define PROFILE_SCRATCH_H 1

#include "../common/event.h"
#include "../stream/bytes.h"
#include "../stream/chunk.h"

/* Only a stack copy is used where it lies.  The rest is small, and copying
   it makes it aligned, native and safe from a file that changes.  */
struct scratch
{
  Dwarf_Word regs[64];
  uint64_t address;
  /* In a perf sample, the counts of its group's events.  */
  struct cursor group;
  /* What pairs a sample with a user's chain that comes later, or 0.  */
  uint64_t cookie;
  uint64_t lost_in_all; /* See perf_record_decode.  */
  unsigned char build_id[MAX_BUILD_ID_SIZE];
  union
  {
    uint64_t chain[MAX_RECORD_SIZE / 8];
    char text[MAX_RECORD_SIZE];
  };
};

/* Take a call chain of COUNT entries as the two chains of SAMPLE.  */
void take_chain (struct cursor *cursor, uint64_t count,
		 struct scratch *scratch, struct sample *sample);

/* Take the registers in MASK as those of SAMPLE.  */
void take_registers (struct cursor *cursor, uint64_t mask,
		     struct scratch *scratch, struct sample *sample);

#endif /* scratch.h */
