/* Where a running HotSpot keeps what is known of its code.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_HOTSPOT_LAYOUT_H
#define PROFILE_HOTSPOT_LAYOUT_H 1

#include "runtime.h"

/* Offsets of members, addresses of static ones, and sizes of types.  */
enum hotspot_fact
{
  HEAPS,
  ARRAY_LENGTH,
  ARRAY_DATA,
  HEAP_MEMORY,
  HEAP_SEGMAP,
  HEAP_SHIFT,
  SPACE_LOW,
  SPACE_HIGH,
  BLOCK_SIZE,
  BLOCK_USED,
  BLOB_NAME,
  BLOB_SIZE,
  BLOB_FRAME_SIZE,
  NMETHOD_METHOD,
  METHOD_CONST,
  CONST_POOL,
  CONST_NAME,
  CONST_SIGNATURE,
  POOL_SIZE,
  POOL_HOLDER,
  KLASS_NAME,
  SYMBOL_LENGTH,
  SYMBOL_BODY,
  N_FACTS
};

/* Read FACTS from the tables that the JVM in PROCESS has for debuggers.
   Returns false unless it has them all.  */
bool hotspot_layout (struct runtime_process *process, uint64_t facts[N_FACTS]);

/* Copy the string at ADDRESS in PROCESS, or as much as fits in SIZE bytes.  */
bool hotspot_string (struct runtime_process *process, uint64_t address,
		     char *buffer, size_t size);

#endif /* hotspot-layout.h */
