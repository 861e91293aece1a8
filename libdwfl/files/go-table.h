/* The table of functions that the Go runtime keeps of its own code.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _GO_TABLE_H
#define _GO_TABLE_H 1

#include "libdwflP.h"

/* A little-endian "pclntab" of Go 1.18 or later.  The rest are offsets into
   its BYTES.  */
struct go_table
{
  const unsigned char *bytes;
  size_t size;
  GElf_Addr text;  /* What the functions' addresses count from.  */
  uint8_t word;	   /* The size of an address.  */
  uint8_t quantum; /* The unit of distances in code.  */
  size_t count;
  size_t names;
  size_t values;
  size_t functions;
  size_t flags; /* Within a function's record.  */
};

#define GO_TOP_FRAME 0x1 /* It has no caller, or is a signal handler.  */
#define GO_WRITES_SP 0x2 /* It switches or realigns the stack.  */
#define GO_ASSEMBLY 0x4

struct go_function
{
  const char *name; /* NULL if there is no function.  */
  GElf_Addr start;
  uint8_t flags;
  /* How far the stack pointer is below that at START, or -1 if unknown.  */
  int32_t frame_size;
};

static inline uint64_t
go_load (const unsigned char *bytes, size_t size)
{
  uint64_t value = 0;
  while (size-- > 0)
    value = value << 8 | bytes[size];
  return value;
}

/* Fill in TABLE if the SIZE BYTES, which are not trusted, begin with one.  */
extern bool __libdwfl_go_table (struct go_table *table,
				const unsigned char *bytes, size_t size)
    internal_function;

extern struct go_function __libdwfl_go_lookup (const struct go_table *table,
					       GElf_Addr addr)
    internal_function;

#endif /* go-table.h */
