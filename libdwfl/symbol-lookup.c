/* Find the symbol at an address in a shared index.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "symbol-index.h"

/* The result is that of the linear search in dwfl_module_addrsym.c, which
   depends on the order of the symbols.  So the few that can matter are picked
   from the index, and weighed in that order.  */

struct symbol
{
  const char *name; /* NULL for none.  */
  GElf_Sym sym;	    /* As in the file.  */
  GElf_Addr value;  /* In the caller's module.  */
  GElf_Word shndx;
  Elf *elf;
};

struct query
{
  struct symbol_index *index;
  GElf_Addr addr;
  GElf_Addr bias;
  bool adjust_st_value;
  GElf_Addr min_label; /* The highest end of any symbol not above ADDR.  */
};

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

static void
get_symbol (const struct query *query, int ndx, struct symbol *symbol)
{
  bool resolved;
  symbol->name = __libdwfl_getsym (query->index->mod, ndx, &symbol->sym,
				   &symbol->value, &symbol->shndx,
				   &symbol->elf, NULL, &resolved, false);
  if (symbol->name != NULL && !symbol_is_fixed (&symbol->sym, symbol->shndx))
    symbol->value += query->bias;
}

/* Add to LIST the symbols of RUN that may hold the address, and those without
   a size that no other reaches past.  BIAS applies to RUN.  */
static void
collect (struct query *query, const struct symbol_run *run, GElf_Addr bias,
	 struct candidates *list)
{
  if (query->addr < bias && bias < (GElf_Addr) INT64_MAX)
    return;
  GElf_Addr addr = query->addr - bias;
  size_t low = 0, high = run->count;
  while (low < high)
    {
      size_t middle = (low + high) / 2;
      if (run->entries[middle].value <= addr)
	low = middle + 1;
      else
	high = middle;
    }
  if (low == 0)
    return;

  GElf_Addr reach = run->entries[low - 1].reach;
  query->min_label = MAX (query->min_label, reach + bias);
  for (size_t i = low; i-- > 0;)
    {
      const struct symbol_entry *entry = &run->entries[i];
      if (entry->reach <= addr && entry->value != reach)
	break;
      struct symbol symbol;
      if (list->count > 0 && entry->reach > addr)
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
same_section (const struct query *query, const struct symbol *symbol)
{
  if (symbol->shndx >= SHN_LORESERVE)
    return symbol->value == query->addr;

  Dwfl_Module *mod = query->index->mod;
  GElf_Addr addr = query->addr - query->bias;
  if (query->adjust_st_value)
    return (symbol->shndx
	    == section_at (symbol->elf,
			   dwfl_deadjust_st_value (mod, symbol->elf, addr)));

  GElf_Addr value = symbol->value - query->bias;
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
better (const struct symbol *later, const struct symbol *earlier)
{
  int rank = binding_rank (&later->sym) - binding_rank (&earlier->sym);
  return (later->value > earlier->value || rank > 0
	  || (later->value == earlier->value && rank == 0
	      && later->sym.st_size < earlier->sym.st_size));
}

/* Weigh the global or the local symbols.  Return false if too many count.  */
static bool
search (struct query *query, bool local, struct symbol *sized,
	struct symbol *label)
{
  struct candidates list;
  list.count = 0;
  collect (query, &query->index->runs[local][false], query->bias, &list);
  collect (query, &query->index->runs[local][true], 0, &list);
  if (list.count > MAX_CANDIDATES)
    return false;

  for (size_t i = 0; i < list.count; i++)
    {
      struct symbol symbol;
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

static void
look_up (struct query *query, struct symbol *found)
{
  struct symbol label = { .name = NULL };
  bool exact = search (query, false, found, &label);
  if (exact && found->name == NULL
      && (label.name == NULL || label.value != query->addr))
    exact = search (query, true, found, &label);

  if (!exact)
    {
      Dwfl_Module *mod = query->index->mod;
      GElf_Addr addr = query->addr - query->bias;
      GElf_Off offset = 0;
      found->name = INTUSE (dwfl_module_addrinfo) (
	  mod, addr, &offset, &found->sym, &found->shndx, &found->elf, NULL);
      found->value = query->addr - offset;
    }
  else if (found->name == NULL && label.value >= query->min_label)
    *found = label;
}

bool internal_function
__libdwfl_shared_addrsym (Dwfl_Module *mod, GElf_Addr addr, const char **namep,
			  GElf_Off *off, GElf_Sym *sym, GElf_Word *shndxp,
			  Elf **elfp, Dwarf_Addr *biasp, bool adjust_st_value)
{
  if (INTUSE (dwfl_module_gettracker) (mod) == NULL)
    return false;
  /* The linear search would remember a transient error, and would touch a
     file that has changed.  */
  Dwfl_Error error = __libdwfl_module_bind (mod);
  *namep = NULL;
  if (tracker_result (error) != 0)
    return transient_error (error) || error == DWFL_E_FILE_CHANGED;

  /* Other machines have function descriptors or tags in symbol values.  */
  struct dwfl_shared_file *file = mod->shared;
  GElf_Half machine = file->ehdr.e_machine;
  if (file->ehdr.e_type == ET_REL || file->nloads == 0 || machine == EM_PPC64
      || machine == EM_ARM || machine == EM_IA_64)
    {
      /* The linear search may read anything in the file.  */
      pthread_mutex_lock (&file->lock);
      if (mod->by_events)
	error = __libdwfl_image_pin (&file->image, 0, file->image.size);
      pthread_mutex_unlock (&file->lock);
      return tracker_result (error) != 0;
    }

  struct symbol found = { .name = NULL };
  GElf_Addr bias = module_bias (mod);
  GElf_Addr elf_bias = bias;
  pthread_mutex_lock (&file->lock);
  error = __libdwfl_symbol_index (mod);
  if (error == DWFL_E_NOERROR)
    {
      struct query query = { file->symbols, addr, bias, adjust_st_value, 0 };
      /* Without its list of sections, any label would seem to be near.  */
      errno = 0;
      look_up (&query, &found);
      if (errno == ENOMEM)
	{
	  error = DWFL_E_NOMEM;
	  found.name = NULL;
	}
      if (found.name != NULL)
	elf_bias += dwfl_adjusted_st_value (query.index->mod, found.elf, 0);
    }
  pthread_mutex_unlock (&file->lock);

  *namep = found.name;
  if (tracker_result (error) != 0)
    return true;
  if (found.name == NULL)
    found = (struct symbol){ .shndx = SHN_UNDEF };
  else
    {
      *sym = found.sym;
      if (adjust_st_value)
	sym->st_value = found.value;
    }

  if (elfp != NULL && found.elf == file->image.elf)
    {
      __libdwfl_getelf (mod);
      found.elf = mod->main.elf;
    }
  *off = addr - found.value;
  if (shndxp != NULL)
    *shndxp = found.shndx;
  if (elfp != NULL)
    *elfp = found.elf;
  if (biasp != NULL)
    *biasp = elf_bias;
  return true;
}
