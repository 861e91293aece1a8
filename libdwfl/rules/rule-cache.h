/* The unwind rules of a shared file, cached by address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _RULE_CACHE_H
#define _RULE_CACHE_H 1

#include "rules/rule.h"
#include "rules/rule-ranges.h"
#include "rules/rule-table.h"

/* Addresses up to this far into a file are cached.  */
#define RULE_MAX_OFFSET (UINT32_MAX >> 2)

static inline uint32_t
rule_key (GElf_Addr offset, enum rule_lookup lookup)
{
  return (uint32_t) offset << 2 | lookup;
}

/* An address that is asked about.  The caller fills in the first four.  */
struct rule_query
{
  Dwfl_Module *mod; /* With a shared file of EBL's machine.  */
  Ebl *ebl;
  GElf_Addr addr; /* In that file.  */
  enum rule_lookup lookup;

  struct dwfl_shared_file *file;
  struct rule_cache *cache;
  uint32_t key; /* 0 if the answer cannot be cached.  */
};

/* A file's tables of packed rules as they were at some time, each of which may
   be NULL.  They can be read without a lock for as long as the file lasts.  */
struct packed_tables
{
  const struct rule_table *by_address;
  const struct rule_ranges *ranges;
};

/* Answer Q.  Returns NULL with the error set if memory or descriptors are
   lacking.  */
extern const struct dwfl_rule *__libdwfl_file_rule (struct rule_query *q)
    internal_function;

/* Likewise for a frame, but return just the packed rule.  If that is 0, *RULEP
   is the whole rule, or NULL.  TABLES gets the file's tables.  */
extern uint32_t __libdwfl_file_packed_rule (struct rule_query *q,
					    struct packed_tables *tables,
					    const struct dwfl_rule **rulep)
    internal_function;

#endif /* rule-cache.h */
