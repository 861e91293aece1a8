/* A hash table of a file's addresses that is read without a lock.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "rules/rule-table.h"

/* A search for a free slot runs on past the last first slot, and no further
   than this.  */
#define MAX_PROBES 48

static bool
insert (struct rule_table *table, uint64_t slot, const struct dwfl_rule *rule)
{
  size_t first = rule_first_slot (slot, table->shift);
  for (size_t i = first; i < first + MAX_PROBES; i++)
    if (table->slots[i] == 0)
      {
	if (table->rules != NULL)
	  table->rules[i] = rule;
	__atomic_store_n (&table->slots[i], slot, __ATOMIC_RELEASE);
	table->count++;
	return true;
      }
  return false;
}

/* Return a larger copy of OLD, which may be NULL.  */
static struct rule_table *
grow (struct rule_table *old, bool whole, size_t *bytes)
{
  /* Small tables grow faster, since copying them is most of their cost.  */
  uint32_t shift = old == NULL ? 26 : old->shift - (old->shift > 20 ? 2 : 1);
  size_t nslots = ((size_t) 1 << (32 - shift)) + MAX_PROBES;
  size_t size
      = sizeof *old + nslots * (sizeof (uint64_t) + whole * sizeof (void *));
  struct rule_table *table = calloc (1, size);
  if (table == NULL)
    return old;

  table->older = old;
  if (whole)
    table->rules = (const struct dwfl_rule **) &table->slots[nslots];
  table->nslots = nslots;
  table->shift = shift;
  for (size_t i = 0; old != NULL && i < old->nslots; i++)
    if (old->slots[i] != 0)
      insert (table, old->slots[i], whole ? old->rules[i] : NULL);
  *bytes += size;
  return table;
}

bool internal_function
__libdwfl_table_add (struct rule_table **tablep, uint32_t key, uint32_t packed,
		     const struct dwfl_rule *rule, size_t *bytes)
{
  /* Fuller tables take more probes, but those cost less than cache misses.  */
  struct rule_table *table = *tablep;
  uint64_t slot = (uint64_t) packed << 32 | key;
  if (table != NULL && table->count < table->nslots / 8 * 5
      && insert (table, slot, rule))
    return true;

  /* Keys that are made to collide must not make it grow without end.  */
  if (table != NULL && table->count < table->nslots / 4)
    return false;
  table = grow (table, rule != NULL, bytes);
  __atomic_store_n (tablep, table, __ATOMIC_RELEASE);
  return table != NULL && insert (table, slot, rule);
}

void internal_function
__libdwfl_table_free (struct rule_table *table)
{
  for (struct rule_table *older; table != NULL; table = older)
    {
      older = table->older;
      free (table);
    }
}

const struct dwfl_rule *internal_function
__libdwfl_rule_intern (struct chain_table *rules,
		       const struct dwfl_rule *fresh, size_t *bytes)
{
  const size_t skip = offsetof (struct dwfl_rule, section);
  size_t size
      = offsetof (struct dwfl_rule, regs) + fresh->nregs * sizeof *fresh->regs;
  uint32_t hash = __libdwfl_hash_bytes (&fresh->section, size - skip);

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
  *bytes += size;
  return rule;
}
