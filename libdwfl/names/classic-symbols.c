/* The cached symbol indexes of an ordinary Dwfl's modules.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "libelfP.h"
#include "files/table-cache.h"
#include "names/classic-symbols.h"

/* An index costs about as much as this many linear searches, so it is made
   when a table has been searched so often, by whatever Dwfls.  */
#define SEARCHES_BEFORE_INDEX 2

/* A symbol with no size that lies in no section, such as __ehdr_start, makes
   the linear search leave an error whenever it weighs that symbol.  It does
   for an address in [START, END), without the bias.  */
struct stray_label
{
  GElf_Addr start, end;
  bool local;
};
#define MAX_STRAY_LABELS 64

struct classic_index
{
  struct symbol_index index;
  bool has_labels; /* Any that is taken to be in a section.  */
  size_t nstrays;
  struct stray_label strays[MAX_STRAY_LABELS];
};

struct classic_symbols
{
  unsigned int searches;       /* A relaxed atomic.  */
  struct classic_index *index; /* Set once, by a release store.  */
};

static void
free_index (struct classic_index *index)
{
  if (index != NULL)
    free (index->index.entries);
  free (index);
}

static void
destroy (void *data)
{
  free_index (((struct classic_symbols *) data)->index);
}

static const struct table_kind classic_symbols_kind
    = { sizeof (struct classic_symbols), destroy };

static struct cached_table *
attach (Dwfl_Module *mod)
{
  GElf_Ehdr ehdr;
  if (!__libdwfl_caching_allowed ()
      || gelf_getehdr (mod->main.elf, &ehdr) == NULL
      || !symbol_index_suits (&ehdr))
    return NULL;

  /* The auxiliary table is unpacked from the main file.  */
  struct table_origin origin
      = { .file = &mod->main, .variant = mod->aux_syments };
  if (mod->symdata != NULL)
    origin = (struct table_origin){ mod->symfile,
				    { { mod->symdata->d_buf, mod->syments },
				      { mod->symstrdata->d_buf,
					mod->symstrdata->d_size } },
				    mod->aux_syments };
  return __libdwfl_table_attach (mod, CACHED_SYMBOLS, &classic_symbols_kind,
				 &origin);
}

static bool
in_section (Dwfl_Module *mod, GElf_Addr addr)
{
  int saved_error = INTUSE (dwfl_errno) ();
  bool found = __libdwfl_find_section_ndx (mod, &addr) != SHN_UNDEF;
  __libdwfl_seterrno (saved_error);
  return found;
}

/* Return the lowest address at which the search has met a symbol that ends
   above LABEL, and so passes over that.  Globals are searched first.  */
static GElf_Addr
passed_over_from (const struct symbol_index *index, Dwfl_Module *mod,
		  const struct symbol_entry *label, bool local)
{
  GElf_Addr lowest = (GElf_Addr) -1;
  for (int in_locals = 0; in_locals <= local; in_locals++)
    {
      const struct symbol_run *run = &index->runs[in_locals][false];
      for (const struct symbol_entry *entry = run->entries;
	   entry < run->entries + run->count && entry->value < lowest; entry++)
	{
	  GElf_Sym sym;
	  if (entry->max_end > label->value
	      && (in_locals < local || entry->ndx < label->ndx)
	      && INTUSE (dwfl_module_getsym) (mod, entry->ndx, &sym, NULL)
		     != NULL
	      && entry->value + sym.st_size > label->value)
	    lowest = entry->value;
	}
    }
  return lowest;
}

/* Returns false if there are too many.  */
static bool
find_strays (struct classic_index *own, Dwfl_Module *mod, bool local)
{
  const struct symbol_run *run = &own->index.runs[local][false];
  for (const struct symbol_entry *entry = run->entries;
       entry < run->entries + run->count; entry++)
    {
      own->has_labels |= entry->is_label;
      if (!entry->is_label || in_section (mod, entry->value + mod->main_bias))
	continue;
      if (own->nstrays == MAX_STRAY_LABELS)
	return false;
      own->strays[own->nstrays++] = (struct stray_label){
	entry->value, passed_over_from (&own->index, mod, entry, local), local
      };
    }
  return true;
}

/* Return the index of MOD's symbols, or NULL if they are too odd or memory is
   lacking.  */
static struct classic_index *
make_index (Dwfl_Module *mod)
{
  int saved_error = INTUSE (dwfl_errno) ();
  struct classic_index *own = calloc (1, sizeof *own);
  if (own == NULL
      || __libdwfl_index_symbols (&own->index, mod) != DWFL_E_NOERROR
      || INTUSE (dwfl_errno) () != DWFL_E_NOERROR
      || !find_strays (own, mod, false) || !find_strays (own, mod, true))
    {
      free_index (own);
      own = NULL;
    }
  __libdwfl_seterrno (saved_error);
  return own;
}

/* The caller can change a symbol in the Elf that it got from the module.  */
static bool
is_edited (const Elf_Data *symbols)
{
  return symbols != NULL
	 && (((const Elf_Data_Scn *) symbols)->s->flags & ELF_F_DIRTY);
}

static const struct classic_index *
get_index (Dwfl_Module *mod)
{
  struct cached_table *table
      = module_table (mod, CACHED_SYMBOLS) ?: attach (mod);
  if (table == NULL || is_edited (mod->symdata)
      || is_edited (mod->aux_symdata))
    return NULL;

  /* Just one search makes it.  Others go on without it meanwhile.  */
  struct classic_symbols *symbols = (struct classic_symbols *) table->data;
  struct classic_index *index
      = __atomic_load_n (&symbols->index, __ATOMIC_ACQUIRE);
  if (index == NULL
      && __atomic_fetch_add (&symbols->searches, 1, __ATOMIC_RELAXED)
	     == SEARCHES_BEFORE_INDEX
      && (index = make_index (mod)) != NULL)
    {
      __libdwfl_table_grown (table, sizeof *index + index->index.bytes);
      __atomic_store_n (&symbols->index, index, __ATOMIC_RELEASE);
    }
  return index;
}

/* Whether ADDR and the symbols of RUN are in the same order with BIAS as
   without it, so that none wraps around.  */
static bool
keeps_order (const struct symbol_run *run, GElf_Addr addr, GElf_Addr bias)
{
  if (run->count == 0)
    return true;
  GElf_Addr low = MIN (run->entries[0].value, addr - bias);
  GElf_Addr high = MAX (run->entries[run->count - 1].max_end, addr - bias);
  return low + bias <= high + bias;
}

bool internal_function
__libdwfl_classic_symbol (Dwfl_Module *mod, GElf_Addr addr,
			  bool adjust_st_value, struct found_symbol *found)
{
  const struct classic_index *own = get_index (mod);
  const GElf_Addr bias = mod->main_bias;
  if (own == NULL || !keeps_order (&own->index.runs[false][false], addr, bias)
      || !keeps_order (&own->index.runs[true][false], addr, bias)
      || (!adjust_st_value && own->has_labels && !in_section (mod, addr)))
    return false;

  struct symbol_query query = { .index = &own->index,
				.mod = mod,
				.addr = addr,
				.bias = bias,
				.adjust_st_value = adjust_st_value };
  if (!__libdwfl_find_symbol (&query, found))
    return false;

  for (size_t i = 0; i < own->nstrays && !adjust_st_value; i++)
    if (addr - bias >= own->strays[i].start && addr - bias < own->strays[i].end
	&& (query.tried_locals || !own->strays[i].local))
      __libdwfl_seterrno (DWFL_E (LIBDW, DWARF_E_NO_MATCH));
  return true;
}
