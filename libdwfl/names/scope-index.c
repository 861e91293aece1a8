/* Index DWARF's units, functions and inlined calls by address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "nomem.h"
#include "names/scope-index.h"

/* dwarf_getscopes walks a unit anew for each address, and a unit of C++ can
   have millions of DIEs.  Here each is visited once.  */

/* DIEs that are nested deeper than this are passed over.  */
#define MAX_NESTING 512

/* No DIE has this attribute, so a search for it ends where the DIE does.  */
#define NO_ATTRIBUTE UINT_MAX

struct scope_range
{
  GElf_Addr start;
  GElf_Addr end;
  uint32_t scope;
  /* The nearest earlier range that holds START, or NO_SCOPE.  So all ranges
     that hold an address are on the chain from the last one to start.  */
  uint32_t around;
};

/* Return ARRAY, which has COUNT elements of SIZE, with room for one more.  */
static void *
make_room (void *array, size_t count, size_t *room, size_t size)
{
  if (count < *room)
    return array;
  size_t more = 2 * count + 16;
  if (more >= NO_SCOPE || more > SIZE_MAX / size
      || (array = realloc (array, more * size)) == NULL)
    return NULL;
  *room = more;
  return array;
}

/* Add DIE as the next scope if it has code.  */
static bool
add_scope (struct scope_index *index, const struct dwfl_shared_file *file,
	   Dwarf_Die *die, uint32_t parent)
{
  size_t first = index->nranges;
  Dwarf_Addr base, start, end;
  for (ptrdiff_t at = 0;
       (at = INTUSE (dwarf_ranges) (die, at, &base, &start, &end)) > 0;)
    {
      /* The DIEs of code that the linker has dropped stay, with an address
	 such as 0, 1 or -1.  */
      if (start >= end || start < sizeof (Elf32_Ehdr)
	  || shared_file_load (file, start, PF_X) == NULL)
	continue;
      struct scope_range *ranges = make_room (
	  index->ranges, index->nranges, &index->ranges_room, sizeof *ranges);
      if (ranges == NULL)
	return false;
      index->ranges = ranges;
      ranges[index->nranges++]
	  = (struct scope_range){ start, end, index->nscopes, NO_SCOPE };
    }
  if (index->nranges == first)
    return true;

  struct scope *scopes = make_room (index->scopes, index->nscopes,
				    &index->scopes_room, sizeof *scopes);
  if (scopes == NULL)
    return false;
  index->scopes = scopes;
  uint32_t depth = parent != NO_SCOPE ? scopes[parent].depth + 1 : 0;
  scopes[index->nscopes++] = (struct scope){ die->addr, parent, depth };
  return true;
}

/* Of two ranges with one start, the earlier scope's comes last, and so is
   found first.  A function that several units have is the first one's.  */
static int
compare_ranges (const void *left, const void *right)
{
  const struct scope_range *a = left, *b = right;
  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  return (a->scope < b->scope) - (a->scope > b->scope);
}

static bool
finish (struct scope_index *index, struct dwfl_shared_file *file, bool ok)
{
  if (!ok)
    __libdwfl_index_clear (index);
  if (!ok || index->nranges == 0)
    return ok;

  struct scope_range *ranges = index->ranges;
  qsort (ranges, index->nranges, sizeof *ranges, compare_ranges);
  for (size_t i = 1; i < index->nranges; i++)
    {
      uint32_t around = i - 1;
      while (around != NO_SCOPE && ranges[around].end <= ranges[i].start)
	around = ranges[around].around;
      ranges[i].around = around;
    }
  file->contents.part_bytes += (index->ranges_room * sizeof *ranges
				+ index->scopes_room * sizeof *index->scopes);
  return true;
}

/* .debug_aranges will not do, as clang does not write it.  */
bool internal_function
__libdwfl_index_units (struct scope_index *index,
		       struct dwfl_shared_file *file, Dwarf *dwarf)
{
  unsigned int nomem_count = __libdw_nomem_count ();
  bool ok = true;
  uint8_t type;
  Dwarf_Die die;
  for (Dwarf_CU *unit = NULL;
       ok
       && (INTUSE (dwarf_get_units) (dwarf, unit, &unit, NULL, &type, &die,
				     NULL)
	   == 0);)
    if (type == DW_UT_compile || type == DW_UT_skeleton)
      ok = add_scope (index, file, &die, NO_SCOPE);
  return finish (index, file, ok && __libdw_nomem_count () == nomem_count);
}

/* Functions can be anywhere: in namespaces, in classes, and in other
   functions, even those with no code.  So read all DIEs in file order.  */
bool internal_function
__libdwfl_index_functions (struct scope_index *index,
			   struct dwfl_shared_file *file, Dwarf_CU *unit)
{
  uint32_t inside[MAX_NESTING] = { NO_SCOPE }; /* The scope at each level.  */
  size_t level = 0;
  unsigned int nomem_count = __libdw_nomem_count ();
  bool ok = true;
  unsigned char *at = CUDIE (unit).addr;
  while (ok && at != NULL && at < (unsigned char *) unit->endp)
    {
      if (*at == 0)
	{
	  if (level <= 1)
	    break;
	  level--;
	  at++;
	  continue;
	}

      Dwarf_Die die = { .addr = at, .cu = unit };
      int tag = INTUSE (dwarf_tag) (&die);
      uint32_t scope = level < MAX_NESTING ? inside[level] : NO_SCOPE;
      if (tag == DW_TAG_subprogram
	  || (tag == DW_TAG_inlined_subroutine && scope != NO_SCOPE))
	{
	  size_t count = index->nscopes;
	  ok = add_scope (index, file, &die,
			  tag == DW_TAG_subprogram ? NO_SCOPE : scope);
	  scope = index->nscopes > count ? count : NO_SCOPE;
	}

      if (INTUSE (dwarf_haschildren) (&die) > 0 && ++level < MAX_NESTING)
	inside[level] = scope;
      at = __libdw_find_attr (&die, NO_ATTRIBUTE, NULL, NULL);
    }
  return finish (index, file, ok && __libdw_nomem_count () == nomem_count);
}

uint32_t internal_function
__libdwfl_find_scope (const struct scope_index *index, GElf_Addr addr)
{
  size_t low = 0;
  for (size_t high = index->nranges; low < high;)
    {
      size_t middle = low + (high - low) / 2;
      if (index->ranges[middle].start <= addr)
	low = middle + 1;
      else
	high = middle;
    }

  uint32_t best = NO_SCOPE;
  for (uint32_t i = low > 0 ? low - 1 : NO_SCOPE; i != NO_SCOPE;
       i = index->ranges[i].around)
    {
      uint32_t scope = index->ranges[i].scope;
      if (addr < index->ranges[i].end
	  && (best == NO_SCOPE
	      || index->scopes[scope].depth > index->scopes[best].depth))
	best = scope;
    }
  return best;
}

void internal_function
__libdwfl_index_clear (struct scope_index *index)
{
  free (index->scopes);
  free (index->ranges);
  *index = (struct scope_index){ 0 };
}
