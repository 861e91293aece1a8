/* Name a C++ function that has no linkage name by the scopes around it.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <dwarf.h>
#include <system.h>
#include "nomem.h"
#include "names/qualified-name.h"

/* GCC gives no linkage name to what has internal linkage: a static function, a
   member of a class in an unnamed namespace, or a template made for a lambda.
 */

/* Longer names are left as they are.  */
#define MAX_NAME 8192
#define MAX_REFERENCES 16

struct qualified_name
{
  struct chain_link link;
  const void *die;
  char text[];
};

static void
destroy (void *names)
{
  __libdwfl_chain_clear (names, free);
}

static const struct file_part_kind qualified_names_kind
    = { .size = sizeof (struct chain_table), .destroy = destroy };

/* Make DIE the one that declares it, which is the one inside its scopes.  */
static void
find_declaration (Dwarf_Die *die)
{
  Dwarf_Attribute attr;
  Dwarf_Die other;
  for (int i = 0;
       i < MAX_REFERENCES
       && INTUSE (dwarf_formref_die) (
	      INTUSE (dwarf_attr) (die, DW_AT_abstract_origin, &attr)
		  ?: INTUSE (dwarf_attr) (die, DW_AT_specification, &attr),
	      &other)
	      != NULL;
       i++)
    *die = other;
}

/* Make SCOPE its child that is, or holds, the DIE at ADDR.  */
static bool
descend (Dwarf_Die *scope, const void *addr)
{
  if (INTUSE (dwarf_child) (scope, scope) != 0 || scope->addr > addr)
    return false;
  for (Dwarf_Die next; scope->addr < addr
		       && INTUSE (dwarf_siblingof) (scope, &next) == 0
		       && next.addr <= addr;)
    *scope = next;
  return true;
}

/* Return what SCOPE adds to the name of FUNCTION, or NULL for nothing.  */
static const char *
scope_name (Dwarf_Die *scope, const char *function)
{
  const char *name = INTUSE (dwarf_diename) (scope);
  switch (INTUSE (dwarf_tag) (scope))
    {
    case DW_TAG_namespace:
      return name ?: "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
      if (name != NULL && !startswith (name, "<lambda"))
	return name;
      return name != NULL || startswith (function, "operator()")
		 ? "{lambda}"
		 : "{unnamed type}";
    case DW_TAG_subprogram:
      return name;
    default:
      return NULL;
    }
}

/* Put the LENGTH bytes of PART before the text at *START, if they fit in
 * BUFFER.  */
static bool
prepend (const char *buffer, char **start, const char *part, size_t length)
{
  if ((size_t) (*start - buffer) < length)
    return false;
  *start = memcpy (*start - length, part, length);
  return true;
}

/* Make DIE its parent.  Returns false if that is its unit.  */
static bool
find_parent (Dwarf_Die *die)
{
  Dwarf_Die scope = CUDIE (die->cu), parent = { .addr = NULL };
  while (descend (&scope, die->addr) && scope.addr != die->addr)
    parent = scope;
  bool found = scope.addr == die->addr && parent.addr != NULL;
  *die = parent;
  return found;
}

/* Return the whole name of DIE, which is called NAME, within BUFFER.  */
static const char *
qualify (char buffer[MAX_NAME], Dwarf_Die die, const char *name)
{
  char *start = buffer + MAX_NAME;
  bool fits = prepend (buffer, &start, name, strlen (name) + 1);
  for (int depth = 0; fits && depth < MAX_NAME / 8; depth++)
    {
      find_declaration (&die);
      if (!find_parent (&die))
	return start;
      const char *part = scope_name (&die, name);
      fits = part == NULL
	     || (prepend (buffer, &start, "::", 2)
		 && prepend (buffer, &start, part, strlen (part)));
    }
  return name;
}

/* What is external and has no linkage name is extern "C".  */
static bool
has_scopes (Dwarf_Die *die)
{
  int language = INTUSE (dwarf_srclang) (&CUDIE (die->cu));
  return (language != DW_LANG_C89 && language != DW_LANG_C
	  && language != DW_LANG_C99 && language != DW_LANG_C11
	  && language != DW_LANG_Go
	  && !dwarf_hasattr_integrate (die, DW_AT_external));
}

const char *internal_function
__libdwfl_qualified_name (struct dwfl_shared_file *file, Dwarf_Die *die,
			  const char *name)
{
  Dwarf_Die declaration = *die;
  find_declaration (&declaration);
  if (!has_scopes (&declaration))
    return name;

  struct chain_table *names
      = __libdwfl_file_part (file, &qualified_names_kind);
  if (names == NULL)
    return NULL;
  uint32_t hash
      = __libdwfl_hash_bytes (&declaration.addr, sizeof declaration.addr);
  struct qualified_name *entry = chain_first (names, hash);
  while (entry != NULL && entry->die != declaration.addr)
    entry = (struct qualified_name *) entry->link.next;
  if (entry != NULL)
    return entry->text;

  char buffer[MAX_NAME];
  unsigned int nomem_count = __libdw_nomem_count ();
  name = qualify (buffer, declaration, name);
  size_t size = sizeof *entry + strlen (name) + 1;
  if (__libdw_nomem_count () != nomem_count || (entry = malloc (size)) == NULL
      || !__libdwfl_chain_add (names, &entry->link, hash))
    {
      free (entry);
      return NULL;
    }
  file->contents.part_bytes += size;
  entry->die = declaration.addr;
  return strcpy (entry->text, name);
}
