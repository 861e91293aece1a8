/* Find the symbol at an address by an index.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "names/symbol-lookup.h"

/* The result is that of the linear search in dwfl_module_addrsym.c, which
   depends on the order of the symbols.  So the few that can matter are picked
   from the index, and weighed in that order.  */

/* More symbols than this around one address are left to the linear search.  */
#define MAX_CANDIDATES 256

struct candidates
{
  int ndx[MAX_CANDIDATES]; /* Sorted.  */
  size_t count;		   /* More than the maximum if some were dropped.  */
};

static void
add_candidate (struct candidates *list, int ndx)
{
  size_t i = list->count++;
  if (i >= MAX_CANDIDATES)
    return;
  for (; i > 0 && list->ndx[i - 1] > ndx; i--)
    list->ndx[i] = list->ndx[i - 1];
  list->ndx[i] = ndx;
}

/* Return how far the addresses that are asked about lie above those of the
   query's module.  */
static GElf_Addr
shift (const struct symbol_query *query)
{
  return query->bias - query->mod->main_bias;
}

static void
get_symbol (const struct symbol_query *query, int ndx,
	    struct found_symbol *symbol)
{
  bool resolved;
  symbol->name = __libdwfl_getsym (query->mod, ndx, &symbol->sym,
				   &symbol->value, &symbol->shndx,
				   &symbol->elf, NULL, &resolved, false);
  if (symbol->name != NULL && !symbol_is_fixed (&symbol->sym, symbol->shndx))
    symbol->value += shift (query);
}

/* Add to LIST the symbols of RUN that may hold the address, and those without
   a size that no other reaches past.  BIAS applies to RUN.  */
static void
collect (struct symbol_query *query, const struct symbol_run *run,
	 GElf_Addr bias, struct candidates *list)
{
  if (query->addr < bias && bias < (GElf_Addr) INT64_MAX)
    return;
  GElf_Addr addr = query->addr - bias;
  if (run->count == 0 || addr < run->entries[0].value)
    return;
  const uint32_t *bucket = &run->firsts[MIN (
      (addr - run->entries[0].value) >> run->shift, run->buckets - 1)];
  size_t low = bucket[0];
  for (size_t count = bucket[1] - low; count > 0; count /= 2)
    low += run->entries[low + count / 2].value <= addr ? count - count / 2 : 0;

  GElf_Addr max_end = run->entries[low - 1].max_end;
  bool labels_count = max_end + bias >= query->min_label;
  query->min_label = MAX (query->min_label, max_end + bias);
  for (size_t i = low; i-- > 0;)
    {
      const struct symbol_entry *entry = &run->entries[i];
      if (entry->max_end <= addr && !(entry->value == max_end && labels_count))
	break;
      struct found_symbol symbol;
      if (list->count > 0 && entry->max_end > addr)
	{
	  /* Skip what lies between the address and an enclosing symbol.  */
	  get_symbol (query, entry->ndx, &symbol);
	  if (addr - entry->value >= symbol.sym.st_size)
	    continue;
	}
      add_candidate (list, entry->ndx);
    }
}

static GElf_Word
section_at (Elf *elf, GElf_Addr addr)
{
  GElf_Shdr shdr;
  for (Elf_Scn *scn = NULL; (scn = elf_nextscn (elf, scn)) != NULL;)
    if (gelf_getshdr (scn, &shdr) != NULL && addr >= shdr.sh_addr
	&& addr - shdr.sh_addr < shdr.sh_size)
      return elf_ndxscn (scn);
  return SHN_ABS;
}

static bool
same_section (const struct symbol_query *query,
	      const struct found_symbol *symbol)
{
  if (symbol->shndx >= SHN_LORESERVE)
    return symbol->value == query->addr;

  Dwfl_Module *mod = query->mod;
  GElf_Addr addr = query->addr - shift (query);
  if (query->adjust_st_value)
    return (symbol->shndx
	    == section_at (symbol->elf,
			   dwfl_deadjust_st_value (mod, symbol->elf, addr)));

  GElf_Addr value = symbol->value - shift (query);
  return (__libdwfl_find_section_ndx (mod, &addr)
	  == __libdwfl_find_section_ndx (mod, &value));
}

static int
binding_rank (const GElf_Sym *sym)
{
  int binding = GELF_ST_BIND (sym->st_info);
  return (binding == STB_GLOBAL	 ? 3
	  : binding == STB_WEAK	 ? 2
	  : binding == STB_LOCAL ? 1
				 : 0);
}

/* Of two symbols that hold the address, whether the LATER wins.  */
static bool
better (const struct found_symbol *later, const struct found_symbol *earlier)
{
  int rank = binding_rank (&later->sym) - binding_rank (&earlier->sym);
  return (later->value > earlier->value || rank > 0
	  || (later->value == earlier->value && rank == 0
	      && later->sym.st_size < earlier->sym.st_size));
}

/* Weigh the global or the local symbols.  Return false if too many count.  */
static bool
search (struct symbol_query *query, bool local, struct found_symbol *sized,
	struct found_symbol *label)
{
  struct candidates list;
  list.count = 0;
  collect (query, &query->index->runs[local][false], query->bias, &list);
  collect (query, &query->index->runs[local][true], 0, &list);
  if (list.count > MAX_CANDIDATES)
    return false;

  for (size_t i = 0; i < list.count; i++)
    {
      struct found_symbol symbol;
      get_symbol (query, list.ndx[i], &symbol);
      if (symbol.name == NULL)
	continue;
      if (query->addr - symbol.value < symbol.sym.st_size)
	{
	  if (sized->name == NULL || better (&symbol, sized))
	    *sized = symbol;
	}
      else if (symbol.sym.st_size == 0 && symbol.value == query->min_label
	       && same_section (query, &symbol))
	*label = symbol;
    }
  return true;
}

bool internal_function
__libdwfl_find_symbol (struct symbol_query *query, struct found_symbol *found)
{
  struct found_symbol label = { .name = NULL };
  *found = label;
  if (!search (query, false, found, &label))
    return false;

  query->tried_locals = found->name == NULL
			&& (label.name == NULL || label.value != query->addr);
  if (query->tried_locals && !search (query, true, found, &label))
    return false;

  if (found->name == NULL && label.name != NULL
      && label.value >= query->min_label)
    *found = label;
  found->bias = dwfl_adjusted_st_value (query->mod, found->elf, shift (query));
  return true;
}
