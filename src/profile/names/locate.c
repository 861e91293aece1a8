/* Finding out what is at an address.  Each address is looked up once.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "../common/hex.h"
#include "../common/memory.h"
#include "demangle.h"
#include "locate.h"

#define MAX_INLINES 512

/* A profile tells this many files apart.  The functions of any more count as
   those of one file, or files that come and go would fill the memory.  */
#define MAX_FILES 4096
#define OTHER_FILES UINT32_MAX

/* Each address that waits for a name makes its stacks distinct meanwhile.  */
#define MAX_TICKETS 65536

/* What tells locations apart.  */
struct location_key
{
  uint64_t address;
  uint64_t owner : 56; /* A file's ID or number, or a function.  */
  uint64_t kind : 8;   /* A function's, or this: */
};

/* The owner is the text of a name.  */
#define OF_ANY_FILE 255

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
  struct function function = { name, file, kind, ticket, 0 };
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

/* Add a call of SYMBOL in the file with the text FILE.  If SYMBOL is NULL, it
   is named after PATH.  */
static struct call *
add_symbol (struct names *names, struct location *location, const char *symbol,
	    const char *path, uint32_t file, enum function_kind kind)
{
  struct symbol_texts texts = { 0 };
  if (symbol != NULL && symbol[0] != '\0')
    texts = named (names, symbol);
  else
    texts.name = unnamed (names, path);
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
  if (count < 0)
    memory_check_errno ();
  if (count > MAX_INLINES)
    return false;

  for (ssize_t i = 0; i < count; i++)
    {
      bool inlined = i < count - 1;
      struct call *call = add_symbol (
	  names, location,
	  inlined || symbol == NULL ? frames[i].function : symbol,
	  names_text (names, file), file,
	  inlined ? FUNCTION_INLINED : FUNCTION_USER);
      if (frames[i].file != NULL && names->lifetime == KEEP_LOCATIONS)
	call->source = names_add_text (names, frames[i].file);
      call->line = frames[i].line;
    }
  return count > 0;
}

static uint32_t
add_file (struct names *names, const Dwfl_Mapping_Info *mapping)
{
  /* Addresses tell the versions of a file apart, and functions do not.  */
  char version[2 * MAX_BUILD_ID_SIZE + 1] = "";
  if (names->lifetime == KEEP_LOCATIONS)
    {
      if (mapping->module != NULL && mapping->build_id_len != 0
	  && mapping->build_id_len <= MAX_BUILD_ID_SIZE)
	hex_string (version, mapping->build_id, mapping->build_id_len);
      else
	snprintf (version, sizeof version, "#%" PRIu64, mapping->file_id);
    }

  char *key = xasprintf ("%s %s", version, mapping_name (mapping));
  uint32_t number = OTHER_FILES;
  if (names->files.count < MAX_FILES || names->lifetime == KEEP_NOTHING
      || intern_find (&names->files, key, strlen (key)) != NULL)
    {
      number = intern (&names->files, key, strlen (key), NULL);
      struct code_file *file = intern_value (&names->files, number);
      file->path = names_add_text (names, mapping_name (mapping));
    }
  free (key);
  return number;
}

/* Return the number of MAPPING's file, or OTHER_FILES.  */
static uint32_t
file_number (struct names *names, const Dwfl_Mapping_Info *mapping)
{
  uint64_t id = mapping->file_id;
  size_t slot = id % FILE_CACHE_SIZE;
  if (names->file_cache[slot].id != id)
    {
      names->new_files += id > names->newest_file_id;
      names->newest_file_id = MAX (names->newest_file_id, id);
      names->file_cache[slot].id = id;
      names->file_cache[slot].file = add_file (names, mapping);
    }
  return names->file_cache[slot].file;
}

static const char *
find_symbol (const Dwfl_Mapping_Info *mapping, Dwarf_Addr address,
	     uint64_t *offset)
{
  if (mapping->module == NULL)
    return NULL;
  GElf_Off found;
  errno = 0;
  const char *symbol
      = dwfl_module_addrfunction (mapping->module, address, &found);
  if (symbol != NULL)
    *offset = found;
  else
    memory_check_errno ();
  return symbol;
}

/* Give CALL the line of ADDRESS in its function, outside any inlined one.  */
static void
add_line (struct names *names, struct call *call, Dwfl_Module *module,
	  Dwarf_Addr address)
{
  Dwfl_Source_Frame frames[MAX_INLINES];
  ssize_t count
      = dwfl_module_addrinlines (module, address, frames, MAX_INLINES);
  if (count < 0)
    memory_check_errno ();
  if (count > 0 && count <= MAX_INLINES && frames[count - 1].file != NULL)
    {
      call->source = names_add_text (names, frames[count - 1].file);
      call->line = frames[count - 1].line;
    }
}

/* Set the function of CALL, which has no symbol, apart from the others of its
   file, if the start of the code at ADDRESS is known.  */
static void
name_by_start (struct names *names, struct call *call, Dwfl_Module *module,
	       Dwarf_Addr address)
{
  GElf_Addr start;
  if (dwfl_module_addrstart (module, address, &start) != 0)
    return;
  struct function function = *names_function (names, call->function);
  const char *plain = names_text (names, function.name);
  char name[TEXT_SIZE];
  snprintf (name, sizeof name, "%.*s+0x%" PRIx64, (int) strlen (plain) - 2,
	    plain + 1, start);
  function.by_start = names_add_text (names, name);
  call->function
      = intern (&names->functions, &function, sizeof function, NULL);
}

/* Fill in LOCATION, which is ADDRESS in MAPPING and has the text FILE.  Return
   whether it has a name.  */
static bool
add_calls (struct names *names, struct location *location,
	   const Dwfl_Mapping_Info *mapping, Dwarf_Addr address, uint32_t file)
{
  const char *symbol = find_symbol (mapping, address, &location->offset);
  if (mapping->module != NULL && names->setup->inlines
      && add_inlines (names, location, mapping->module, address, symbol, file))
    return true;
  struct call *call = add_symbol (names, location, symbol,
				  mapping_name (mapping), file, FUNCTION_USER);
  if (mapping->module != NULL && names->lifetime == KEEP_LOCATIONS)
    {
      if (symbol == NULL)
	name_by_start (names, call, mapping->module, address);
      else if (!names->setup->inlines && !names->setup->no_lines)
	add_line (names, call, mapping->module, address);
    }
  return symbol != NULL;
}

static uint32_t
other_files (struct names *names)
{
  names->setup->gaps->merged_files = true;
  return names_add_text (names, "[other files]");
}

/* Return a location that stands for the whole function at ADDRESS, in any of
   the other files.  */
static uint32_t
locate_function (struct names *names, const Dwfl_Mapping_Info *mapping,
		 Dwarf_Addr address)
{
  uint64_t offset;
  const char *symbol = find_symbol (mapping, address, &offset);
  uint32_t name = (symbol != NULL ? named (names, symbol).symbol
				  : unnamed (names, mapping_name (mapping)));
  uint32_t id;
  struct location *location = new_location (
      names, (struct location_key){ 0, name, OF_ANY_FILE }, &id);
  if (location != NULL)
    add_symbol (names, location, symbol, mapping_name (mapping),
		other_files (names), FUNCTION_USER);
  return id;
}

uint32_t
locate_in_file (struct names *names, const Dwfl_Mapping_Info *mapping,
		Dwarf_Addr address)
{
  uint32_t number = file_number (names, mapping);
  bool kept = names->lifetime == KEEP_LOCATIONS;
  if (kept && number == OTHER_FILES)
    return locate_function (names, mapping, address);

  struct location_key key
      = { address - mapping->start + mapping->offset,
	  kept ? number : mapping->file_id, FUNCTION_USER };

  /* Where only functions count, all of a symbol is one location.  */
  if (names->lifetime == KEEP_FUNCTIONS && !names->setup->inlines)
    {
      uint64_t offset;
      key.address = (uintptr_t) find_symbol (mapping, address, &offset);
    }

  uint32_t id;
  struct location *location = new_location (names, key, &id);
  if (location == NULL)
    return id;
  if (number == OTHER_FILES)
    {
      add_calls (names, location, mapping, address, other_files (names));
      return id;
    }

  const struct code_file *file = intern_value (&names->files, number);
  if (kept)
    location->segment = add_segment (names, mapping, file->path);
  if (!add_calls (names, location, mapping, address, file->path)
      && mapping->module != NULL && mapping_name (mapping)[0] != '[')
    location->gap = GAP_FILES + number;
  return id;
}

static uint32_t
jit_function (struct names *names, const char *name)
{
  return add_function (names, names_add_text (names, name),
		       names_add_text (names, "[jit]"), FUNCTION_JIT, 0);
}

static void
take_answer (void *arg, uint32_t ticket, const char *name)
{
  struct names *names = arg;
  names->setup->gaps->named_later = true;
  names->answers.at[ticket - 1] = jit_function (names, name);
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

  names->setup->jit->answer = take_answer;
  names->setup->jit->arg = names;
  uint32_t *ticket = jit_ask_later (names->setup->jit, sample, address);
  if (*ticket == 0)
    {
      ids_push (&names->answers, function);
      *ticket = names->answers.count;
    }
  return add_function (names, name, name, FUNCTION_USER, *ticket);
}

uint32_t
locate_in_memory (struct names *names, const struct event *sample,
		  const Dwfl_Mapping_Info *mapping, Dwarf_Addr address)
{
  uint64_t offset = 0;
  const char *name
      = jit_find (names->setup->jit, sample, address, names->patient, &offset);
  uint32_t function
      = (name != NULL ? jit_function (names, name)
		      : nameless_function (names, sample, mapping, address));

  uint32_t id;
  struct location_key key = { address, function, FUNCTION_JIT };
  struct location *location = new_location (names, key, &id);
  if (location != NULL)
    {
      location->offset = offset;
      if (name == NULL && mapping != NULL && mapping->name == NULL)
	location->gap = GAP_GENERATED;
      struct call *call = add_call (
	  names, location, function,
	  name != NULL ? names_function (names, function)->name : 0);
      char *source
	  = (name != NULL
		     && (names->setup->inlines
			 || names->lifetime == KEEP_LOCATIONS)
		 ? jit_line (names->setup->jit, sample, address, &call->line)
		 : NULL);
      if (source != NULL && names->lifetime == KEEP_LOCATIONS)
	call->source = names_add_text (names, source);
      else if (source == NULL)
	call->line = 0;
      free (source);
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

  Dwfl_Mapping_Info mapping = { .end = UINT64_MAX };
  const struct kernel_module *module
      = kernel_module_at (names->setup, address);
  if (module != NULL)
    {
      mapping = (Dwfl_Mapping_Info){ .start = module->start,
				     .end = module->end,
				     .name = module->name,
				     .build_id = module->build_id,
				     .build_id_len = module->build_id_len };
      location->address -= module->start;
    }
  uint32_t file = names_add_text (names, mapping.name ?: "[kernel.kallsyms]");
  if (names->lifetime == KEEP_LOCATIONS)
    location->segment = add_segment (names, &mapping, file);

  const char *symbol
      = kernel_find (&names->kernel, names->setup, address, &location->offset);
  add_symbol (names, location, symbol, mapping.name ?: "[kernel]", file,
	      FUNCTION_KERNEL);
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
