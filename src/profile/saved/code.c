/* The mappings, locations and functions of a pprof file.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <system.h>
#include "../common/array.h"
#include "../common/event.h"
#include "code.h"

/* All three kinds of message have their ID in the same field.  */
#define ID MAPPING_ID

/* A function has only a few numbers, and is read for each of its lines.  */
#define MAX_FUNCTION_SIZE 256

/* The value of each ID.  */
struct item
{
  struct bytes message;
  uint32_t index; /* In the draft, plus 1, once it is there.  */
};

static void
index_items (struct wire *wire, unsigned int field, struct intern *items)
{
  *items = (struct intern){ .value_size = sizeof (struct item) };
  struct bytes rest = wire->whole, message;
  while (wire_next (wire, &rest, field, &message)
	 && wire_has_room (wire, items->count))
    {
      uint64_t id = wire_numbers (wire, message).at[ID];
      bool added;
      struct item *item
	  = intern_value (items, intern (items, &id, sizeof id, &added));
      item->message = message;
      if (id == 0 || !added)
	wire_fail (wire, _("an ID is 0, or is used twice"));
      if (field == PROFILE_FUNCTION
	  && message.end - message.at > MAX_FUNCTION_SIZE)
	wire_fail (wire, _("a function makes no sense"));
    }
}

static struct item *
find_item (struct code *code, const struct intern *items, uint64_t id)
{
  struct item *item = intern_find (items, &id, sizeof id);
  if (item == NULL)
    wire_fail (code->wire, _("a location or a function is missing"));
  return item;
}

/* Like pprof, take a mapping that is missing for none.  */
static uint32_t
add_mapping (struct code *code, uint64_t id)
{
  struct wire *wire = code->wire;
  struct profile *profile = &wire->draft->profile;
  struct item *item = intern_find (&code->mappings, &id, sizeof id);
  if (item == NULL)
    return NO_INDEX;
  if (item->index == 0)
    {
      struct numbers n = wire_numbers (wire, item->message);
      APPENDED (profile->mappings, profile->n_mappings)
	  = (struct profile_mapping){
	      .file = wire_string (wire, n.at[MAPPING_FILENAME]),
	      .build_id = wire_string (wire, n.at[MAPPING_BUILD_ID]),
	      .start = n.at[MAPPING_MEMORY_START],
	      .offset = n.at[MAPPING_FILE_OFFSET],
	      .size = n.at[MAPPING_MEMORY_LIMIT] - n.at[MAPPING_MEMORY_START],
	    };
      item->index = profile->n_mappings;
    }
  return item->index - 1;
}

static bool
names_stop (const char *name)
{
  for (int stop = DWFL_STOP_COMPLETE + 1;
       name[0] == '[' && stop < DWFL_STOP_CALLBACK; stop++)
    {
      const char *why = dwfl_stop_reason_str (stop);
      if (startswith (name + 1, why)
	  && strcmp (name + 1 + strlen (why), "]") == 0)
	return true;
    }
  return false;
}

/* Return the function called NAME at LOCATION, for a file that says no more of
   it than pprof's own fields do.  */
static struct profile_function
plain_function (struct code *code, const struct profile_location *location,
		const char *name, bool inlined)
{
  struct draft *draft = code->wire->draft;
  const char *file = (location->mapping != NO_INDEX
			  ? draft->profile.mappings[location->mapping].file
			  : wire_string (code->wire, 0));
  if (name[0] == '\0')
    {
      const char *base = file[0] != '\0' ? xbasename (file) : "[unknown]";
      char *text = xasprintf (base[0] == '[' ? "%s" : "[%s]", base);
      name = draft_text (draft, text);
      free (text);
    }

  struct profile_function function = { name, name, file, FUNCTION_USER };
  if (inlined)
    function.kind = FUNCTION_INLINED;
  else if (startswith (file, "[kernel.kallsyms]"))
    function.kind = FUNCTION_KERNEL;
  else if (location->mapping == NO_INDEX && names_stop (name))
    function.kind = FUNCTION_STOP;
  return function;
}

/* Give LOCATION, the newest, a frame at LINE of the function with the fields
   N.  */
static void
add_frame (struct code *code, struct profile_location *location,
	   const struct numbers *n, uint64_t line, bool inlined)
{
  struct wire *wire = code->wire;
  struct profile *profile = &wire->draft->profile;
  uint64_t name = n->at[FUNCTION_NAME] ?: n->at[FUNCTION_SYSTEM_NAME];
  struct profile_function function
      = plain_function (code, location, wire_string (wire, name), inlined);
  uint64_t kind = n->OWN (FUNCTION_OWN_KIND);
  if (kind != 0 && kind - 1 <= FUNCTION_STOP)
    {
      function.kind = kind - 1;
      function.file = wire_string (wire, n->OWN (FUNCTION_OWN_FILE));
    }
  if (n->OWN (FUNCTION_PLAIN_NAME) != 0)
    function.plain_name = wire_string (wire, n->OWN (FUNCTION_PLAIN_NAME));

  const char *symbol = wire_string (wire, n->at[FUNCTION_SYSTEM_NAME]);
  if (symbol[0] == '\0' && function.plain_name[0] != '[')
    symbol = function.name;
  APPENDED (profile->frames, profile->n_frames) = (struct profile_frame){
    .function = draft_function (wire->draft, &function),
    .line = line <= INT32_MAX ? line : 0,
    .source = wire_string (wire, n->at[FUNCTION_FILENAME]),
    .symbol = symbol,
    .location = profile->n_locations,
  };
  location->frame_count++;
}

static void
add_location (struct code *code, struct item *item)
{
  struct bytes message = item->message;
  struct wire *wire = code->wire;
  struct profile *profile = &wire->draft->profile;
  struct numbers n = wire_numbers (wire, message);
  if (n.OWN (LOCATION_FOR_OTHERS))
    return;
  struct profile_location location = {
    .address = n.at[LOCATION_ADDRESS],
    .mapping = add_mapping (code, n.at[LOCATION_MAPPING_ID]),
    .first_frame = profile->n_frames,
  };
  if (location.mapping != NO_INDEX)
    location.address -= (profile->mappings[location.mapping].start
			 - profile->mappings[location.mapping].offset);

  struct bytes next;
  for (bool more = wire_next (wire, &message, LOCATION_LINE, &next);
       more && wire_has_room (wire, profile->n_frames);)
    {
      struct numbers line = wire_numbers (wire, next), function = { 0 };
      more = wire_next (wire, &message, LOCATION_LINE, &next);
      uint64_t id = line.at[LINE_FUNCTION_ID];
      const struct item *found
	  = id != 0 ? find_item (code, &code->functions, id) : NULL;
      if (found != NULL)
	function = wire_numbers (wire, found->message);
      add_frame (code, &location, &function, line.at[LINE_LINE], more);
    }
  if (location.frame_count == 0)
    add_frame (code, &location, &(struct numbers){ 0 }, 0, false);
  APPENDED (profile->locations, profile->n_locations) = location;
  item->index = profile->n_locations;
}

void
code_read (struct code *code, struct wire *wire)
{
  *code = (struct code){ .wire = wire, .program = "" };
  index_items (wire, PROFILE_MAPPING, &code->mappings);
  index_items (wire, PROFILE_FUNCTION, &code->functions);
  index_items (wire, PROFILE_LOCATION, &code->locations);
  if (code->mappings.count != 0)
    {
      const struct item *first = intern_value (&code->mappings, 0);
      code->program = wire_string (
	  wire, wire_numbers (wire, first->message).at[MAPPING_FILENAME]);
    }

  for (uint32_t i = 0; i < code->locations.count && wire->problem == NULL; i++)
    add_location (code, intern_value (&code->locations, i));
}

const struct profile_location *
code_location (struct code *code, uint64_t id)
{
  const struct item *item = find_item (code, &code->locations, id);
  if (item != NULL && item->index != 0)
    return &code->wire->draft->profile.locations[item->index - 1];
  wire_fail (code->wire, _("a location or a function is missing"));
  return NULL;
}

void
code_free (struct code *code)
{
  intern_clear (&code->mappings);
  intern_clear (&code->functions);
  intern_clear (&code->locations);
}
