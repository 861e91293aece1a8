/* Finding out what is at an address.  Each address is looked up once.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include "../common/hex.h"
#include "demangle.h"
#include "locate.h"

#define MAX_INLINES 512

/* Each address that waits for a name makes its stacks distinct meanwhile.  */
#define MAX_TICKETS 65536

/* What tells locations apart.  */
struct location_key
{
  uint64_t address;
  uint64_t owner : 56; /* A file's ID, or a function.  */
  uint64_t kind : 8;
};

/* Set *ID to the location of KEY.  Returns it if it is yet to be filled in. */
static struct location *
new_location (struct names *names, struct location_key key, uint32_t *id)
{
  bool added;
  *id = intern (&names->locations, &key, sizeof key, &added);
  if (!added)
    return NULL;
  struct location *location = intern_value (&names->locations, *id);
  location->address = key.address;
  location->segment = NO_SEGMENT;
  location->first_call = names->call_count;
  return location;
}

static uint32_t
add_function (struct names *names, uint32_t name, uint32_t file,
	      enum function_kind kind, uint32_t ticket)
{
  struct function function = { name, file, kind, ticket };
  return intern (&names->functions, &function, sizeof function, NULL);
}

/* Give LOCATION, the newest, one more call.  */
static struct call *
add_call (struct names *names, struct location *location, uint32_t function,
	  uint32_t symbol)
{
  if (names->call_count == names->call_room)
    {
      names->call_room = 2 * names->call_room + 256;
      names->calls
	  = xrealloc (names->calls, names->call_room * sizeof *names->calls);
    }
  struct call *call = &names->calls[names->call_count++];
  *call = (struct call){ .function = function, .symbol = symbol };
  location->call_count++;
  return call;
}

static struct symbol_texts
named (struct names *names, const char *symbol)
{
  bool added;
  uint32_t id = intern (&names->symbols, symbol, strlen (symbol), &added);
  struct symbol_texts *texts = intern_value (&names->symbols, id);
  if (added)
    {
      char name[TEXT_SIZE];
      symbol_name (name, symbol);
      texts->symbol = names_add_text (names, symbol);
      texts->name = names_add_text (names, name);
    }
  return *texts;
}

/* Return the name for code of which only the PATH is known.  */
static uint32_t
unnamed (struct names *names, const char *path)
{
  const char *slash = strrchr (path, '/');
  const char *base = slash != NULL ? slash + 1 : path;
  size_t length = strlen (base);
  size_t mark = strlen (" (deleted)");
  if (length > mark && strcmp (base + length - mark, " (deleted)") == 0)
    length -= mark;

  char name[TEXT_SIZE];
  snprintf (name, sizeof name, "[%.*s]", (int) length, base);
  return names_add_text (names, path[0] == '[' ? path : name);
}

/* Add a call of SYMBOL, which may be NULL, in the file with the text FILE.  */
static struct call *
add_symbol (struct names *names, struct location *location, const char *symbol,
	    uint32_t file, enum function_kind kind)
{
  struct symbol_texts texts = { 0 };
  if (symbol != NULL && symbol[0] != '\0')
    texts = named (names, symbol);
  else
    texts.name
	= unnamed (names, kind == FUNCTION_KERNEL ? "[kernel]"
						  : names_text (names, file));
  return add_call (names, location,
		   add_function (names, texts.name, file, kind, 0),
		   texts.symbol);
}

static uint32_t
add_segment (struct names *names, const Dwfl_Mapping_Info *mapping,
	     uint32_t file)
{
  char build_id[2 * MAX_BUILD_ID_SIZE + 1] = "";
  if (mapping->build_id_len <= MAX_BUILD_ID_SIZE)
    hex_string (build_id, mapping->build_id, mapping->build_id_len);

  struct segment segment = { file, names_add_text (names, build_id),
			     mapping->offset, mapping->end - mapping->start };
  bool added;
  uint32_t id = intern (&names->segments, &segment, sizeof segment, &added);
  if (added)
    *(uint64_t *) intern_value (&names->segments, id) = mapping->start;
  return id;
}

static const char *
mapping_name (const Dwfl_Mapping_Info *mapping)
{
  if (mapping == NULL)
    return "[unknown]";
  return mapping->name != NULL ? mapping->name : "[anon]";
}

/* Add the calls at ADDRESS in MODULE, which are those inlined and then that of
   SYMBOL, with their lines.  Returns false if DWARF knows of none.  */
static bool
add_inlines (struct names *names, struct location *location,
	     Dwfl_Module *module, Dwarf_Addr address, const char *symbol,
	     uint32_t file)
{
  Dwfl_Source_Frame frames[MAX_INLINES];
  ssize_t count
      = dwfl_module_addrinlines_scoped (module, address, frames, MAX_INLINES);
  if (count > MAX_INLINES)
    return false;

  for (ssize_t i = 0; i < count; i++)
    {
      bool inlined = i < count - 1;
      struct call *call = add_symbol (
	  names, location,
	  inlined || symbol == NULL ? frames[i].function : symbol, file,
	  inlined ? FUNCTION_INLINED : FUNCTION_USER);
      if (frames[i].file != NULL && names->keep_locations)
	call->source = names_add_text (names, frames[i].file);
      call->line = frames[i].line;
    }
  return count > 0;
}

uint32_t
locate_in_file (struct names *names, const Dwfl_Mapping_Info *mapping,
		Dwarf_Addr address)
{
  struct location_key key = { address - mapping->start + mapping->offset,
			      mapping->file_id, FUNCTION_USER };
  uint32_t id;
  struct location *location = new_location (names, key, &id);
  if (location == NULL)
    return id;

  if (names->last_file_id != mapping->file_id)
    names->last_file = names_add_text (names, mapping_name (mapping));
  names->last_file_id = mapping->file_id;
  uint32_t file = names->last_file;
  if (names->keep_locations)
    location->segment = add_segment (names, mapping, file);

  Dwfl_Module *module = mapping->module;
  GElf_Off offset;
  const char *symbol = NULL;
  if (module != NULL
      && (symbol = dwfl_module_addrfunction (module, address, &offset))
	     != NULL)
    location->offset = offset;
  if (module == NULL || !names->setup->inlines
      || !add_inlines (names, location, module, address, symbol, file))
    add_symbol (names, location, symbol, file, FUNCTION_USER);
  return id;
}

static uint32_t
jit_function (struct names *names, const char *name)
{
  return add_function (names, names_add_text (names, name),
		       names_add_text (names, "[jit]"), FUNCTION_JIT, 0);
}

/* Return the function for ADDRESS, which its process's map lacks so far.  */
static uint32_t
nameless_function (struct names *names, const struct event *sample,
		   const Dwfl_Mapping_Info *mapping, Dwarf_Addr address)
{
  uint32_t name = unnamed (names, mapping_name (mapping));
  uint32_t function = add_function (names, name, name, FUNCTION_USER, 0);
  if (!names->patient || mapping == NULL
      || names->answers.count == MAX_TICKETS)
    return function;

  uint32_t *ticket = jit_ask_later (&names->jit, sample, address);
  if (*ticket == 0)
    {
      ids_push (&names->answers, function);
      *ticket = names->answers.count;
    }
  return add_function (names, name, name, FUNCTION_USER, *ticket);
}

void
locate_answer (void *arg, uint32_t ticket, const char *name)
{
  struct names *names = arg;
  names->answers.at[ticket - 1] = jit_function (names, name);
}

uint32_t
locate_in_memory (struct names *names, const struct event *sample,
		  const Dwfl_Mapping_Info *mapping, Dwarf_Addr address)
{
  uint64_t offset = 0;
  const char *name
      = jit_find (&names->jit, sample, address, names->patient, &offset);
  uint32_t function
      = (name != NULL ? jit_function (names, name)
		      : nameless_function (names, sample, mapping, address));

  uint32_t id;
  struct location_key key = { address, function, FUNCTION_JIT };
  struct location *location = new_location (names, key, &id);
  if (location != NULL)
    {
      location->offset = offset;
      add_call (names, location, function,
		name != NULL ? names_function (names, function)->name : 0);
    }
  return id;
}

uint32_t
locate_in_kernel (struct names *names, uint64_t address)
{
  uint32_t id;
  struct location_key key = { address, 0, FUNCTION_KERNEL };
  struct location *location = new_location (names, key, &id);
  if (location == NULL)
    return id;

  uint32_t file = names_add_text (names, "[kernel.kallsyms]");
  if (names->keep_locations)
    location->segment
	= add_segment (names, &(Dwfl_Mapping_Info){ .end = UINT64_MAX }, file);

  const char *symbol
      = kernel_find (&names->kernel, names->setup, address, &location->offset);
  add_symbol (names, location, symbol, file, FUNCTION_KERNEL);
  return id;
}

uint32_t
locate_stop (struct names *names, Dwfl_Stop_Reason reason)
{
  uint32_t id;
  struct location_key key = { 0, reason, FUNCTION_STOP };
  struct location *location = new_location (names, key, &id);
  if (location != NULL)
    {
      uint32_t name = unnamed (names, dwfl_stop_reason_str (reason));
      add_call (names, location,
		add_function (names, name, 0, FUNCTION_STOP, 0), 0);
    }
  return id;
}
