/* The unwind rules of a shared file, cached by address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "rule-cache.h"

/* A walk needs a whole rule only for a few frames, or when it is asked for
   registers, so those are compiled and kept apart.  Of the packed rules that
   the spans do not hold, so are those of activations: there are many, each
   seldom seen again, and among them those of return addresses would not stay
   in the CPU's cache.  */
struct rule_cache
{
  struct file_part part;
  struct rule_spans *spans;	/* NULL until COUNT reaches SPANS_FROM.  */
  struct rule_table *packed[2]; /* By whether they are for activations.  */
  struct rule_table *whole;
  size_t count; /* Of the addresses in those.  */
  struct chain_table rules;
};

#define SPANS_FROM 16

/* An address that is asked about.  */
struct query
{
  struct dwfl_mapping *mapping;
  struct dwfl_shared_file *file;
  struct rule_cache *cache;
  Ebl *ebl;
  GElf_Addr addr; /* In the file.  */
  enum rule_lookup lookup;
  uint32_t key; /* 0 if the answer cannot be cached.  */
};

static void
destroy (struct file_part *part)
{
  struct rule_cache *cache = (struct rule_cache *) part;
  free (cache->spans);
  __libdwfl_table_free (cache->packed[false]);
  __libdwfl_table_free (cache->packed[true]);
  __libdwfl_table_free (cache->whole);
  __libdwfl_chain_clear (&cache->rules, free);
  free (cache);
}

static struct rule_cache *
get_cache (struct dwfl_shared_file *file)
{
  struct rule_cache *cache = __atomic_load_n (&file->rules, __ATOMIC_ACQUIRE);
  if (cache != NULL)
    return cache;

  pthread_mutex_lock (&file->lock);
  cache = file->rules;
  if (cache == NULL && (cache = calloc (1, sizeof *cache)) != NULL)
    {
      shared_file_add_part (file, &cache->part, destroy);
      __atomic_store_n (&file->rules, cache, __ATOMIC_RELEASE);
    }
  pthread_mutex_unlock (&file->lock);
  return cache;
}

static const struct rule_table *
current (struct rule_table *const *tablep)
{
  return __atomic_load_n (tablep, __ATOMIC_ACQUIRE);
}

/* A rule that is not cached is only compiled again, so this cannot fail.  */
static void
remember (const struct query *q, struct rule_table **tablep, uint32_t packed,
	  const struct dwfl_rule *rule)
{
  size_t max = MIN (q->file->tracker->options.max_rules, (size_t) 1 << 26);
  if (q->key != 0 && q->cache->count < max
      && __libdwfl_table_add (tablep, q->key, packed, rule,
			      &q->file->part_bytes))
    q->cache->count++;
}

/* Return the cache's own copy of FRESH.  */
static const struct dwfl_rule *
intern (struct dwfl_shared_file *file, const struct dwfl_rule *fresh)
{
  const size_t skip = offsetof (struct dwfl_rule, section);
  size_t size
      = offsetof (struct dwfl_rule, regs) + fresh->nregs * sizeof *fresh->regs;
  uint32_t hash = __libdwfl_hash_bytes (&fresh->section, size - skip);

  struct chain_table *rules = &file->rules->rules;
  struct dwfl_rule *rule = chain_first (rules, hash);
  for (; rule != NULL; rule = (void *) rule->link.next)
    if (rule->link.hash == hash && rule->nregs == fresh->nregs
	&& memcmp ((char *) rule + skip, (char *) fresh + skip, size - skip)
	       == 0)
      return rule;

  rule = malloc (MAX (size, sizeof *rule));
  if (rule == NULL)
    return NULL;
  memcpy (rule, fresh, size);
  if (!__libdwfl_chain_add (rules, &rule->link, hash))
    {
      free (rule);
      return NULL;
    }
  file->part_bytes += size;
  return rule;
}

/* With the lock held, return the whole rule, or NULL with the error set.  */
static const struct dwfl_rule *
compile_whole (const struct query *q)
{
  /* Another thread may have been quicker.  */
  const struct dwfl_rule *rule
      = __libdwfl_table_rule (q->cache->whole, q->key);
  if (rule != NULL)
    return rule;

  union rule_buffer buffer;
  Dwfl_Error error = __libdwfl_compile_rule (q->mapping->module, q->ebl,
					     q->addr, q->lookup, &buffer);
  if (error == DWFL_E_NOERROR
      && (rule = intern (q->file, &buffer.rule)) == NULL)
    error = DWFL_E_NOMEM;
  if (tracker_result (error) != 0)
    return NULL;

  tracker_count (q->file->tracker, rules_compiled, 1);
  remember (q, &q->cache->whole, 0, rule);
  return rule;
}

static const struct rule_spans *
current_spans (const struct rule_cache *cache)
{
  return __atomic_load_n (&cache->spans, __ATOMIC_ACQUIRE);
}

/* Return the packed rule that the file's spans have for Q, or 0.  */
static uint32_t
find_in_spans (const struct query *q, bool activation)
{
  const struct rule_spans *spans = current_spans (q->cache);
  GElf_Addr offset = q->addr - !activation - q->file->low;
  return (spans != NULL && offset <= RULE_MAX_OFFSET
	      ? span_probe (spans->slots, spans->mask, offset)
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

/* SPAN is what was read for Q.  This cannot fail either.  */
static void
remember_span (const struct query *q, const struct packed_span *span)
{
  struct dwfl_shared_file *file = q->file;
  struct rule_cache *cache = q->cache;
  if (cache->spans == NULL && cache->count >= SPANS_FROM)
    __atomic_store_n (&cache->spans,
		      __libdwfl_spans_new (code_size (file),
					   file->tracker->options.max_rules,
					   &file->part_bytes),
		      __ATOMIC_RELEASE);

  GElf_Addr start = span->start - file->low;
  if (cache->spans != NULL && start <= RULE_MAX_OFFSET
      && span->size <= RULE_MAX_OFFSET - start)
    __libdwfl_spans_add (cache->spans, q->addr - file->low, start,
			 start + span->size, span->packed);
}

static uint32_t
find_packed (const struct query *q, bool activation)
{
  uint32_t packed = find_in_spans (q, activation);
  if (packed != 0)
    return packed;
  const struct rule_table *table = current (&q->cache->packed[activation]);
  return table != NULL ? rule_probe (table->slots, table->shift, q->key) : 0;
}

/* With the lock held, do as __libdwfl_packed_rule.  */
static uint32_t
compile_packed (const struct query *q, bool activation,
		const struct dwfl_rule **rulep)
{
  /* Another thread may have been quicker.  */
  uint32_t packed = find_packed (q, activation);
  if (packed != 0)
    return packed;

  struct packed_span span
      = __libdwfl_cfi_packed (q->mapping->module, ebl_perf_arch (q->ebl),
			      q->addr - !activation, activation);
  if ((packed = span.packed) != 0)
    {
      tracker_count (q->file->tracker, rules_compiled, 1);
      remember_span (q, &span);
    }
  else if ((*rulep = compile_whole (q)) != NULL)
    packed = (*rulep)->packed;
  if (packed != 0 && find_in_spans (q, activation) == 0)
    remember (q, &q->cache->packed[activation], packed, NULL);
  return packed;
}

/* Fill in Q.  If no file has the answer, return false instead, with that in
 *RULEP, or NULL after an error.  */
static bool
begin_query (struct query *q, struct dwfl_tracked *tracked, Ebl *ebl,
	     Dwarf_Addr addr, enum rule_lookup lookup,
	     const struct dwfl_rule **rulep)
{
  static const struct dwfl_rule unmapped = { .kind = RULE_UNMAPPED };
  static const struct dwfl_rule unknown = { .kind = RULE_UNKNOWN };
  static const struct dwfl_rule missing = { .kind = RULE_MISSING_FILE };

  /* A call can be the last instruction of its mapping.  */
  Dwarf_Addr at = addr - (lookup != LOOKUP_ACTIVATION);
  struct dwfl_mapping *mapping;
  Dwfl_Error error = __libdwfl_map_resolve (tracked, at, &mapping);
  if (error == DWFL_E_NOERROR && mapping != NULL && mapping->file != NULL
      && mapping->file->missing)
    {
      error = __libdwfl_map_fetch (tracked, mapping);
      mapping = map_find (tracked, at);
    }

  /* Rules are in one machine's registers, and shared by all who ask.  */
  struct dwfl_shared_file *file;
  *rulep = NULL;
  if (error != DWFL_E_NOERROR)
    __libdwfl_seterrno (error);
  else if (mapping == NULL)
    *rulep = &unmapped;
  else if ((file = mapping->file) == NULL)
    *rulep = mapping->module == NULL ? &unknown : &missing;
  else if (file->missing || file->ehdr.e_machine != ebl_get_elfmachine (ebl)
	   || file->ehdr.e_ident[EI_DATA] != ELFDATA2LSB)
    *rulep = &missing;
  else
    {
      *q = (struct query){
	mapping, file, get_cache (file), ebl, addr - mapping->bias, lookup, 0
      };
      if (q->addr - file->low <= RULE_MAX_OFFSET)
	q->key = rule_key (q->addr - file->low, lookup);
      if (q->cache != NULL)
	return true;
      __libdwfl_seterrno (DWFL_E_NOMEM);
    }
  return false;
}

const struct dwfl_rule *internal_function
__libdwfl_rule (struct dwfl_tracked *tracked, Ebl *ebl, Dwarf_Addr addr,
		enum rule_lookup lookup)
{
  struct query q;
  const struct dwfl_rule *rule;
  if (!begin_query (&q, tracked, ebl, addr, lookup, &rule))
    return rule;

  rule = __libdwfl_table_rule (current (&q.cache->whole), q.key);
  if (rule == NULL)
    {
      pthread_mutex_lock (&q.file->lock);
      rule = compile_whole (&q);
      pthread_mutex_unlock (&q.file->lock);
    }
  return rule;
}

/* Let walks in Q's mapping look in the tables themselves, if no address in it
   can be taken for another.  */
static void
note_tables (const struct query *q)
{
  struct dwfl_mapping *mapping = q->mapping;
  GElf_Addr origin = mapping->bias + q->file->low;
  if (mapping->start >= origin && mapping->end - origin <= RULE_MAX_OFFSET)
    {
      mapping->tables[false] = current (&q->cache->packed[false]);
      mapping->tables[true] = current (&q->cache->packed[true]);
      mapping->spans = current_spans (q->cache);
      mapping->origin = origin;
    }
}

uint32_t internal_function
__libdwfl_packed_rule (struct dwfl_tracked *tracked, Ebl *ebl, Dwarf_Addr addr,
		       bool activation, const struct dwfl_rule **rulep)
{
  struct query q;
  if (!begin_query (&q, tracked, ebl, addr, frame_lookup (activation), rulep))
    return 0;

  uint32_t packed = find_packed (&q, activation);
  if (packed == 0
      && ((*rulep = __libdwfl_table_rule (current (&q.cache->whole), q.key))
	      == NULL
	  || (*rulep)->packed != 0))
    {
      pthread_mutex_lock (&q.file->lock);
      packed = compile_packed (&q, activation, rulep);
      pthread_mutex_unlock (&q.file->lock);
    }
  note_tables (&q);
  return packed;
}
