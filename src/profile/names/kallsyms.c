/* A list of the kernel's symbols.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "../common/hex.h"
#include "kallsyms.h"

/* The list has no sizes, so a function is taken to reach up to the next
   symbol.  Outside the kernel proper, which has gaps, it ends here.  */
#define MAX_MODULE_FUNCTION 65536

/* The name of a symbol that only ends the one before it.  */
#define NOT_CODE UINT32_MAX

struct symbol
{
  uint64_t address;
  uint32_t name; /* An offset in NAMES.  */
  bool core;	 /* It is in the text of the kernel proper.  */
};

/* Making the list costs the kernel tens of milliseconds, so it is read only
   as far as needed.  The kernel proper comes first, by rising address.  */
struct kallsyms
{
  FILE *file;	      /* NULL when all is read.  */
  char buffer[32768]; /* For /proc, stdio would choose 1 KiB.  */
  char *line;
  size_t line_size;

  struct symbol *symbols;
  size_t count, room;
  bool unsorted;
  char *names;
  size_t names_size, names_room;

  bool modules;
  uint64_t text_end; /* Of the kernel proper; 0 until it is seen.  */
  uint64_t slide;    /* Added to a recorded address to get today's.  */
};

static size_t
add_name (struct kallsyms *k, const char *name)
{
  size_t size = strlen (name) + 1;
  if (size > k->names_room - k->names_size)
    {
      k->names_room = 2 * k->names_room + size;
      k->names = xrealloc (k->names, k->names_room);
    }
  memcpy (k->names + k->names_size, name, size);
  k->names_size += size;
  return k->names_size - size;
}

const char *
kallsyms_function (const char *name)
{
  return (name != NULL && startswith (name, "__pfx_")
	      ? name + strlen ("__pfx_")
	      : name);
}

static void
add_symbol (struct kallsyms *k, uint64_t address, char type, const char *name)
{
  bool code = (type | 0x20) == 't' || (type | 0x20) == 'w';
  if (startswith (name, "_e")
      && (strcmp (name, "_etext") == 0 || strcmp (name, "_einittext") == 0))
    {
      k->text_end = k->text_end != 0 ? k->text_end : address;
      code = false;
    }

  if (k->count == k->room)
    {
      k->room = 2 * k->room + 1024;
      k->symbols = xrealloc (k->symbols, k->room * sizeof *k->symbols);
    }
  if (k->count > 0 && address < k->symbols[k->count - 1].address)
    k->unsorted = true;
  k->symbols[k->count++] = (struct symbol){
    address, code ? add_name (k, kallsyms_function (name)) : NOT_CODE,
    k->text_end == 0
  };
}

static void
stop_reading (struct kallsyms *k)
{
  if (k->file != NULL)
    fclose (k->file);
  k->file = NULL;
}

/* Add the next symbol.  Returns its name, or NULL at the end.  */
static const char *
read_symbol (struct kallsyms *k, uint64_t *address)
{
  while (k->file != NULL && getline (&k->line, &k->line_size, k->file) > 0)
    {
      char *type = hex_field (k->line, address);
      if (type == NULL || type[0] == '\0' || type[1] != ' ')
	continue;
      /* A user who may not know the addresses sees zeros.  */
      if (*address == 0 && type[0] == 'T')
	break;

      char *name = type + 2;
      name[strcspn (name, "\t\n")] = '\0';
      /* Before the code may come offsets in the data of each CPU.  */
      if (k->count > 0 || (type[0] | 0x20) == 't')
	add_symbol (k, *address, type[0], name);
      return name;
    }
  stop_reading (k);
  return NULL;
}

struct kallsyms *
kallsyms_new (const char *path, const char *anchor, uint64_t anchor_address,
	      bool modules)
{
  struct kallsyms *k = xcalloc (1, sizeof *k);
  k->modules = modules;
  k->file = fopen (path, "re");
  if (k->file != NULL)
    setvbuf (k->file, k->buffer, _IOFBF, sizeof k->buffer);
  if (anchor == NULL)
    return k;

  const char *name;
  uint64_t address = 0;
  do
    name = read_symbol (k, &address);
  while (name != NULL && strcmp (name, anchor) != 0);

  /* After another boot, modules have not moved along with the kernel.  */
  k->slide = address - anchor_address;
  k->modules &= k->slide == 0;
  if (name == NULL)
    {
      /* Nothing tells where the kernel lay.  */
      stop_reading (k);
      k->count = 0;
    }
  return k;
}

static int
compare_symbols (const void *left, const void *right)
{
  const struct symbol *a = left, *b = right;
  if (a->address != b->address)
    return a->address < b->address ? -1 : 1;
  return (a->name > b->name) - (a->name < b->name);
}

static bool
past_text (const struct kallsyms *k, uint64_t address)
{
  return k->text_end != 0 && address >= k->text_end;
}

/* Whether the symbols read so far decide ADDRESS.  Modules may lie on either
   side of the kernel proper.  */
static bool
covers (const struct kallsyms *k, uint64_t address)
{
  return (k->count > 0 && !k->unsorted && !past_text (k, address)
	  && k->symbols[0].address <= address
	  && address < k->symbols[k->count - 1].address);
}

const char *
kallsyms_find (struct kallsyms *k, uint64_t address, uint64_t *offset)
{
  address += k->slide;
  uint64_t ignored;
  while (!covers (k, address) && read_symbol (k, &ignored) != NULL)
    continue;
  if (k->count == 0)
    return NULL;
  if (k->unsorted)
    qsort (k->symbols, k->count, sizeof *k->symbols, compare_symbols);
  k->unsorted = false;

  size_t low = 0;
  for (size_t high = k->count; low < high;)
    {
      size_t middle = low + (high - low) / 2;
      if (k->symbols[middle].address <= address)
	low = middle + 1;
      else
	high = middle;
    }
  if (low == 0 || k->symbols[low - 1].name == NOT_CODE)
    return NULL;

  const struct symbol *symbol = &k->symbols[low - 1];
  *offset = address - symbol->address;
  if (symbol->core ? low == k->count
		   : !k->modules || *offset >= MAX_MODULE_FUNCTION)
    return NULL;
  return k->names + symbol->name;
}

void
kallsyms_free (struct kallsyms *k)
{
  if (k == NULL)
    return;
  stop_reading (k);
  free (k->line);
  free (k->symbols);
  free (k->names);
  free (k);
}
