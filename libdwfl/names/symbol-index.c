/* Sort a module's symbols by address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "names/symbol-index.h"

/* Sort the COUNT ENTRIES by value, keeping the order of equals.  This is a
   radix sort, as qsort would take most of the time of a short profile.  */
static void
sort_entries (struct symbol_entry *entries, struct symbol_entry *spare,
	      size_t count)
{
  enum
  {
    BITS = 11,
    DIGITS = 1 << BITS
  };
  GElf_Addr varying = 0;
  for (size_t i = 1; i < count; i++)
    varying |= entries[i].value ^ entries[0].value;

  struct symbol_entry *from = entries, *to = spare;
  for (int shift = 0; shift < 64 && varying >> shift != 0; shift += BITS)
    {
      uint32_t next[DIGITS + 1] = { 0 };
      for (size_t i = 0; i < count; i++)
	next[(from[i].value >> shift) % DIGITS + 1]++;
      for (size_t i = 1; i < DIGITS; i++)
	next[i] += next[i - 1];
      for (size_t i = 0; i < count; i++)
	to[next[(from[i].value >> shift) % DIGITS]++] = from[i];

      struct symbol_entry *sorted = to;
      to = from;
      from = sorted;
    }
  if (from != entries)
    memcpy (entries, from, count * sizeof *entries);
}

static void
finish_run (struct symbol_run *run, struct symbol_entry *spare)
{
  sort_entries (run->entries, spare, run->count);
  for (size_t i = 1; i < run->count; i++)
    run->entries[i].max_end
	= MAX (run->entries[i].max_end, run->entries[i - 1].max_end);
}

/* Make RUNS from the symbols in [FIRST, END), at ENTRIES.  Return how many
   entries that took.  */
static size_t
add_runs (Dwfl_Module *mod, int first, int end, struct symbol_run runs[2],
	  struct symbol_entry *entries, struct symbol_entry *spare)
{
  runs[0] = (struct symbol_run){ .entries = entries };
  runs[1] = (struct symbol_run){ .entries = spare };
  for (int ndx = first; ndx < end; ndx++)
    {
      GElf_Sym sym;
      GElf_Addr value;
      GElf_Word shndx;
      bool resolved;
      const char *name = __libdwfl_getsym (mod, ndx, &sym, &value, &shndx,
					   NULL, NULL, &resolved, true);
      if (name == NULL || name[0] == '\0' || sym.st_shndx == SHN_UNDEF)
	continue;
      int type = GELF_ST_TYPE (sym.st_info);
      if (type == STT_SECTION || type == STT_FILE || type == STT_TLS)
	continue;

      bool fixed = symbol_is_fixed (&sym, shndx);
      struct symbol_run *run = &runs[fixed];
      value -= fixed ? 0 : mod->main_bias;
      run->entries[run->count++]
	  = (struct symbol_entry){ value, value + sym.st_size, ndx,
				   sym.st_size == 0 };
    }

  runs[1].entries = memcpy (entries + runs[0].count, spare,
			    runs[1].count * sizeof *entries);
  finish_run (&runs[0], spare);
  finish_run (&runs[1], spare);
  return runs[0].count + runs[1].count;
}

/* Give RUN buckets for about two entries each, at FIRSTS.  Return the end of
   what that took, which is at most two more than half its count.  */
static uint32_t *
add_buckets (struct symbol_run *run, uint32_t *firsts)
{
  if (run->count == 0)
    return firsts;
  GElf_Addr low = run->entries[0].value;
  GElf_Addr span = run->entries[run->count - 1].value - low;
  while (span >> run->shift > run->count / 2)
    run->shift++;

  run->firsts = firsts;
  for (size_t i = 0; i < run->count; i++)
    while (run->buckets <= (run->entries[i].value - low) >> run->shift)
      firsts[run->buckets++] = i;
  firsts[run->buckets] = run->count;
  return firsts + run->buckets + 1;
}

Dwfl_Error internal_function
__libdwfl_index_symbols (struct symbol_index *index, Dwfl_Module *mod)
{
  int count = INTUSE (dwfl_module_getsymtab) (mod);
  int first_global = INTUSE (dwfl_module_getsymtab_first_global) (mod);
  if (count < 0 || first_global < 0)
    return INTUSE (dwfl_errno) ();
  if (__libdwfl_module_getebl (mod) != DWFL_E_NOERROR)
    return DWFL_E_NOMEM;

  struct symbol_entry *spare = calloc (count + 1, sizeof *spare);
  size_t bytes = count * sizeof *spare + (count / 2 + 8) * sizeof (uint32_t);
  if (spare != NULL && (index->entries = malloc (bytes)) != NULL)
    {
      size_t used = add_runs (mod, first_global ?: 1, count, index->runs[0],
			      index->entries, spare);
      add_runs (mod, 1, MIN (first_global, count), index->runs[1],
		index->entries + used, spare);
      uint32_t *firsts = (uint32_t *) (index->entries + count);
      for (int i = 0; i < 4; i++)
	firsts = add_buckets (&index->runs[i / 2][i % 2], firsts);
      index->bytes = bytes;
    }
  free (spare);
  return index->entries != NULL ? DWFL_E_NOERROR : DWFL_E_NOMEM;
}
