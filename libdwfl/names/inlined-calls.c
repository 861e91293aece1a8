/* Find the inlined calls, files and lines at an address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "nomem.h"
#include "files/module-file.h"
#include "names/file-dwarf.h"
#include "names/inlined-calls.h"
#include "names/qualified-name.h"
#include "names/scope-index.h"

/* A unit is indexed when the first address in it is asked for.  */
struct unit
{
  Dwarf_CU *lines; /* NULL until then.  */
  Dwarf_CU *dies;  /* The same, except in split DWARF.  */
  struct scope_index functions;
};

struct inline_index
{
  bool made;
  struct file_dwarf dwarf;
  struct scope_index unit_scopes;
  struct unit *units; /* One for each of those.  */
};

static void
clear_index (void *part)
{
  struct inline_index *index = part;
  for (size_t i = 0; index->units != NULL && i < index->unit_scopes.nscopes;
       i++)
    __libdwfl_index_clear (&index->units[i].functions);
  free (index->units);
  __libdwfl_index_clear (&index->unit_scopes);
  __libdwfl_dwarf_close (&index->dwarf);
  *index = (struct inline_index){ .made = false };
}

static const struct file_part_kind inline_index_kind
    = { .size = sizeof (struct inline_index), .destroy = clear_index };

static Dwfl_Error
make_index (struct inline_index *index, Dwfl_Module *mod)
{
  struct dwfl_shared_file *file = mod->shared;
  Dwfl_Error error = __libdwfl_dwarf_open (&index->dwarf, mod);
  if (error == DWFL_E_NOERROR && index->dwarf.dwarf != NULL
      && (!__libdwfl_index_units (&index->unit_scopes, file,
				  index->dwarf.dwarf)
	  || ((index->units
	       = calloc (index->unit_scopes.nscopes + 1, sizeof *index->units))
	      == NULL)))
    error = DWFL_E_NOMEM;
  if (error != DWFL_E_NOERROR)
    clear_index (index);
  index->made = error == DWFL_E_NOERROR;
  return error;
}

/* Set *UNITP to the unit that has ADDR, unless there is none.  */
static Dwfl_Error
find_unit (struct inline_index *index, struct dwfl_shared_file *file,
	   GElf_Addr addr, struct unit **unitp)
{
  uint32_t n = __libdwfl_find_scope (&index->unit_scopes, addr);
  Dwarf_Die die;
  if (n == NO_SCOPE)
    return DWFL_E_NOERROR;

  struct unit *unit = &index->units[n];
  if (unit->lines == NULL)
    {
      if (dwarf_die_addr_die (index->dwarf.dwarf,
			      index->unit_scopes.scopes[n].die, &die)
	  == NULL)
	return DWFL_E_NOERROR;
      Dwfl_Error error = __libdwfl_dwarf_split (&index->dwarf, file, die.cu);
      if (error != DWFL_E_NOERROR)
	return error;
      unit->dies = die.cu->split ?: die.cu;
      if (!__libdwfl_index_functions (&unit->functions, file, unit->dies))
	return DWFL_E_NOMEM;
      unit->lines = die.cu;
    }
  *unitp = unit;
  return DWFL_E_NOERROR;
}

static const char *
string_of (Dwarf_Die *die, unsigned int name)
{
  Dwarf_Attribute attr;
  return INTUSE (dwarf_formstring) (
      INTUSE (dwarf_attr_integrate) (die, name, &attr));
}

/* With a FILE to keep it in, a name that is not mangled gets its scopes.  */
static const char *
function_name (Dwarf_Die *die, struct dwfl_shared_file *file)
{
  const char *name = string_of (die, DW_AT_linkage_name)
			 ?: string_of (die, DW_AT_MIPS_linkage_name);
  if (name == NULL && (name = string_of (die, DW_AT_name)) != NULL
      && file != NULL
      && (name = __libdwfl_qualified_name (file, die, name)) == NULL)
    __libdw_seterrno (DWARF_E_NOMEM);
  return name;
}

static bool
get_number (Dwarf_Die *die, unsigned int name, Dwarf_Word *value)
{
  Dwarf_Attribute attr;
  return INTUSE (dwarf_formudata) (INTUSE (dwarf_attr) (die, name, &attr),
				   value)
	 == 0;
}

/* Return where the inlined call DIE is written.  */
static Dwfl_Source_Frame
call_site (Dwarf_Die *die)
{
  Dwfl_Source_Frame frame = { 0 };
  Dwarf_Word number;
  Dwarf_Files *files;
  if (get_number (die, DW_AT_call_file, &number)
      && INTUSE (dwarf_getsrcfiles) (&CUDIE (die->cu), &files, NULL) == 0)
    frame.file = dwarf_filesrc (files, number, NULL, NULL);
  if (get_number (die, DW_AT_call_line, &number) && number <= INT_MAX)
    frame.line = (int) number;
  return frame;
}

static size_t
describe (struct unit *unit, struct dwfl_shared_file *scoped_in,
	  GElf_Addr addr, Dwfl_Source_Frame *frames, size_t max)
{
  Dwfl_Source_Frame frame = { 0 };
  Dwarf_Line *line = dwarf_getsrc_die (&CUDIE (unit->lines), addr);
  if (line != NULL)
    {
      frame.file = dwarf_linesrc (line, NULL, NULL);
      frame.line = line->line;
    }

  /* Assembly code can have lines but no function.  */
  uint32_t n = __libdwfl_find_scope (&unit->functions, addr);
  if (n == NO_SCOPE)
    {
      if (max > 0)
	frames[0] = frame;
      return line != NULL;
    }

  const struct scope *scopes = unit->functions.scopes;
  size_t count = scopes[n].depth + 1;
  for (size_t i = 0; i < count && i < max; i++, n = scopes[n].parent)
    {
      Dwarf_Die die = { .addr = scopes[n].die, .cu = unit->dies };
      frame.function = function_name (&die, scoped_in);
      frames[i] = frame;
      frame = call_site (&die);
    }
  return count;
}

ssize_t internal_function
__libdwfl_inlined_calls (Dwfl_Module *mod, GElf_Addr address, bool scoped,
			 Dwfl_Source_Frame *frames, size_t max)
{
  struct dwfl_shared_file *file = mod->shared;
  GElf_Addr addr = address - module_bias (mod);
  struct unit *unit = NULL;
  struct inline_index *index = __libdwfl_file_part (file, &inline_index_kind);
  if (index == NULL)
    return tracker_result (DWFL_E_NOMEM);

  shared_file_lock (file);
  Dwfl_Error error = index->made ? DWFL_E_NOERROR : make_index (index, mod);
  if (error == DWFL_E_NOERROR)
    error = find_unit (index, file, addr, &unit);

  unsigned int nomem_count = __libdw_nomem_count ();
  size_t count = unit != NULL
		     ? describe (unit, scoped ? file : NULL, addr, frames, max)
		     : 0;
  if (unit != NULL && __libdw_nomem_count () != nomem_count)
    {
      __libdwfl_dwarf_retry_lines (unit->lines);
      __libdwfl_dwarf_retry_lines (unit->dies);
      error = DWFL_E_NOMEM;
    }
  shared_file_unlock (file);
  return error != DWFL_E_NOERROR ? tracker_result (error) : (ssize_t) count;
}
