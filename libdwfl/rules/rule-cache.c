/* The unwind rules of a shared file, cached by address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/shared-file.h"
#include "rules/rule-cache.h"
#include "rules/rule-compile.h"

/* Whole rules are kept apart from packed ones, since a walk needs few of them.
 */
struct rule_cache
{
  struct rule_ranges *ranges; /* NULL until COUNT reaches RANGES_FROM.  */
  struct rule_table *packed;  /* Those that the ranges do not hold.  */
  struct rule_table *whole;
  size_t count; /* Of the addresses in those.  */
  struct chain_table rules;
};

#define RANGES_FROM 16

static void
destroy (void *part)
{
  struct rule_cache *cache = part;
  free (cache->ranges);
  __libdwfl_table_free (cache->packed);
  __libdwfl_table_free (cache->whole);
  __libdwfl_chain_clear (&cache->rules, free);
}

static const struct file_part_kind rule_cache_kind
    = { .size = sizeof (struct rule_cache), .destroy = destroy };

static const struct rule_table *
current (struct rule_table *const *tablep)
{
  return __atomic_load_n (tablep, __ATOMIC_ACQUIRE);
}

/* A rule that is not cached is only compiled again, so this cannot fail.  */
static void
remember (const struct rule_query *q, struct rule_table **tablep,
	  uint32_t packed, const struct dwfl_rule *rule)
{
  size_t max = MIN (q->file->common->options.max_rules, (size_t) 1 << 26);
  if (q->key != 0 && q->cache->count < max
      && __libdwfl_table_add (tablep, q->key, packed, rule,
			      &q->file->contents.part_bytes))
    q->cache->count++;
}

/* With the lock held, return the whole rule, or NULL with the error set.  */
static const struct dwfl_rule *
compile_whole (const struct rule_query *q)
{
  /* Another thread may have been quicker.  */
  const struct dwfl_rule *rule = table_rule (q->cache->whole, q->key);
  if (rule != NULL)
    return rule;

  union rule_buffer buffer;
  Dwfl_Error error
      = __libdwfl_compile_rule (q->mod, q->ebl, q->addr, q->lookup, &buffer);
  if (error == DWFL_E_NOERROR
      && (rule = __libdwfl_rule_intern (&q->cache->rules, &buffer.rule,
					&q->file->contents.part_bytes))
	     == NULL)
    error = DWFL_E_NOMEM;
  if (tracker_result (error) != 0)
    return NULL;

  tracker_count (q->file->common, rules_compiled, 1);
  remember (q, &q->cache->whole, 0, rule);
  return rule;
}

static const struct rule_ranges *
current_ranges (const struct rule_cache *cache)
{
  return __atomic_load_n (&cache->ranges, __ATOMIC_ACQUIRE);
}

/* Return the packed rule that the file's ranges have for Q, or 0.  */
static uint32_t
find_in_ranges (const struct rule_query *q, bool activation)
{
  const struct rule_ranges *ranges = current_ranges (q->cache);
  GElf_Addr offset = q->addr - !activation - q->file->low;
  return (ranges != NULL && offset <= RULE_MAX_OFFSET
	      ? range_probe (ranges->slots, ranges->mask, offset)
	      : 0);
}

static GElf_Addr
code_size (const struct dwfl_shared_file *file)
{
  GElf_Addr size = 0;
  for (size_t i = 0; i < file->nloads; i++)
    size += file->loads[i].p_flags & PF_X ? file->loads[i].p_filesz : 0;
  return size;
}

/* RANGE is what was read for Q.  This cannot fail either.  */
static void
remember_range (const struct rule_query *q, const struct packed_range *range)
{
  struct dwfl_shared_file *file = q->file;
  struct rule_cache *cache = q->cache;
  if (cache->ranges == NULL && cache->count >= RANGES_FROM)
    __atomic_store_n (&cache->ranges,
		      __libdwfl_ranges_new (code_size (file),
					    file->common->options.max_rules,
					    &file->contents.part_bytes),
		      __ATOMIC_RELEASE);

  GElf_Addr start = range->start - file->low;
  if (cache->ranges != NULL && start <= RULE_MAX_OFFSET
      && range->size <= RULE_MAX_OFFSET - start)
    __libdwfl_ranges_add (cache->ranges, q->addr - file->low, start,
			  start + range->size, range->packed);
}

static uint32_t
find_packed (const struct rule_query *q, bool activation)
{
  uint32_t packed = find_in_ranges (q, activation);
  if (packed != 0)
    return packed;
  const struct rule_table *table = current (&q->cache->packed);
  return table != NULL ? rule_probe (table->slots, table->shift, q->key) : 0;
}

/* With the lock held, do as __libdwfl_file_packed_rule.  */
static uint32_t
compile_packed (const struct rule_query *q, bool activation,
		const struct dwfl_rule **rulep)
{
  /* Another thread may have been quicker.  */
  uint32_t packed = find_packed (q, activation);
  if (packed != 0)
    return packed;

  struct packed_range range = __libdwfl_compile_packed (
      q->mod, ebl_perf_arch (q->ebl), q->addr, activation);
  if ((packed = range.packed) != 0)
    {
      tracker_count (q->file->common, rules_compiled, 1);
      remember_range (q, &range);
    }
  else if ((*rulep = compile_whole (q)) != NULL)
    packed = (*rulep)->packed;
  if (packed != 0 && find_in_ranges (q, activation) == 0)
    remember (q, &q->cache->packed, packed, NULL);
  return packed;
}

/* Fill in the rest of Q.  Returns false with the error set.  */
static bool
begin_query (struct rule_query *q)
{
  q->file = q->mod->shared;
  q->cache = __libdwfl_file_part (q->file, &rule_cache_kind);
  GElf_Addr offset = q->addr - q->file->low;
  bool cached = offset <= RULE_MAX_OFFSET && q->lookup != LOOKUP_FRAME_POINTER;
  q->key = cached ? rule_key (offset, q->lookup) : 0;
  if (q->cache == NULL)
    __libdwfl_seterrno (DWFL_E_NOMEM);
  return q->cache != NULL;
}

const struct dwfl_rule *internal_function
__libdwfl_file_rule (struct rule_query *q)
{
  if (!begin_query (q))
    return NULL;

  const struct dwfl_rule *rule
      = table_rule (current (&q->cache->whole), q->key);
  if (rule == NULL)
    {
      shared_file_lock (q->file);
      rule = compile_whole (q);
      shared_file_unlock (q->file);
    }
  return rule;
}

uint32_t internal_function
__libdwfl_file_packed_rule (struct rule_query *q, struct packed_tables *tables,
			    const struct dwfl_rule **rulep)
{
  *rulep = NULL;
  if (!begin_query (q))
    return 0;

  bool activation = q->lookup == LOOKUP_ACTIVATION;
  uint32_t packed = find_packed (q, activation);
  if (packed == 0
      && ((*rulep = table_rule (current (&q->cache->whole), q->key)) == NULL
	  || (*rulep)->packed != 0))
    {
      shared_file_lock (q->file);
      packed = compile_packed (q, activation, rulep);
      shared_file_unlock (q->file);
    }

  tables->by_address = current (&q->cache->packed);
  tables->ranges = current_ranges (q->cache);
  return packed;
}
