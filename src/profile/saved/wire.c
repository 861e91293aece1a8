/* Reading the protocol buffer of a pprof file.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <string.h>
#include <system.h>
#include "../common/array.h"
#include "../common/text.h"
#include "wire.h"

/* So many fields have to look right for a file to be taken for a profile.  */
#define PLAUSIBLE_FIELDS 4

struct field
{
  uint64_t number;
  enum wire_type type;
  uint64_t value;     /* Or the size of BYTES.  */
  struct bytes bytes; /* Empty for a WIRE_NUMBER.  */
};

bool
wire_fail (struct wire *wire, const char *problem)
{
  if (wire->problem == NULL)
    wire->problem = problem;
  return false;
}

bool
wire_has_room (struct wire *wire, size_t count)
{
  return (count < MAX_TABLE
	  || wire_fail (wire, _("a table has more than the limit of 2^24 "
				"entries")));
}

static bool
take_number (struct wire *wire, struct bytes *bytes, uint64_t *value)
{
  *value = 0;
  for (int shift = 0; shift < 64 && bytes->at < bytes->end; shift += 7)
    {
      *value |= (uint64_t) (*bytes->at & 0x7f) << shift;
      if (*bytes->at++ < 0x80)
	return true;
    }
  return wire_fail (wire, _("a number has no end"));
}

static bool
take_field (struct wire *wire, struct bytes *message, struct field *field)
{
  uint64_t tag;
  if (wire->problem != NULL || message->at == message->end
      || !take_number (wire, message, &tag))
    return false;

  enum wire_type type = tag & 7;
  *field = (struct field){ .number = tag >> 3, .type = type };
  if (type == WIRE_FIXED32 || type == WIRE_FIXED64)
    field->value = type == WIRE_FIXED32 ? 4 : 8;
  else if (field->number == 0 || (type != WIRE_NUMBER && type != WIRE_BYTES))
    return wire_fail (wire, _("a field is of no known type"));
  else if (!take_number (wire, message, &field->value))
    return false;
  if (type == WIRE_NUMBER)
    return true;

  if (field->value > (size_t) (message->end - message->at))
    return wire_fail (wire, _("a field is cut short"));
  field->bytes = (struct bytes){ message->at, message->at + field->value };
  message->at = field->bytes.end;
  return true;
}

bool
wire_plausible (struct bytes start)
{
  struct wire wire = { 0 };
  struct field field;
  int count = 0;
  for (; count < PLAUSIBLE_FIELDS && take_field (&wire, &start, &field);
       count++)
    {
      bool nested = (field.number <= PROFILE_STRING_TABLE
		     || field.number == PROFILE_PERIOD_TYPE);
      if (field.number > PROFILE_DEFAULT_SAMPLE_TYPE
	  || field.type != (nested ? WIRE_BYTES : WIRE_NUMBER))
	return false;
      if (nested && field.number != PROFILE_STRING_TABLE)
	wire_numbers (&wire, field.bytes);
    }
  return count == PLAUSIBLE_FIELDS && wire.problem == NULL;
}

bool
wire_next (struct wire *wire, struct bytes *message, unsigned int number,
	   struct bytes *inner)
{
  struct field field;
  while (take_field (wire, message, &field))
    if (field.number == number)
      {
	*inner = field.bytes;
	return (field.type == WIRE_BYTES
		|| wire_fail (wire, _("a field is of the wrong type")));
      }
  return false;
}

struct numbers
wire_numbers (struct wire *wire, struct bytes message)
{
  struct numbers numbers = { 0 };
  struct field field;
  while (take_field (wire, &message, &field))
    if (field.type != WIRE_NUMBER)
      continue;
    else if (field.number < sizeof numbers.at / sizeof *numbers.at)
      numbers.at[field.number] = field.value;
    else if (field.number - OWN_FIELDS
	     < sizeof numbers.own / sizeof *numbers.own)
      numbers.OWN (field.number) = field.value;
  return numbers;
}

bool
wire_element (struct wire *wire, struct list *list, uint64_t *value)
{
  while (list->packed.at == list->packed.end)
    {
      struct field field;
      if (!take_field (wire, &list->message, &field))
	return false;
      if (field.number != list->field)
	continue;
      if (field.type == WIRE_NUMBER)
	{
	  *value = field.value;
	  return true;
	}
      list->packed = field.bytes;
    }
  return wire->problem == NULL && take_number (wire, &list->packed, value);
}

void
wire_read_strings (struct wire *wire)
{
  struct bytes rest = wire->whole, string;
  while (wire_next (wire, &rest, PROFILE_STRING_TABLE, &string)
	 && wire_has_room (wire, wire->n_strings))
    {
      /* With a byte more than fits, so that it is marked as cut.  */
      char raw[TEXT_SIZE + 1];
      size_t size = MIN ((size_t) (string.end - string.at), sizeof raw - 1);
      *(char *) mempcpy (raw, string.at, size) = '\0';
      APPENDED (wire->strings, wire->n_strings)
	  = draft_text (wire->draft, raw);
    }
  if (wire->n_strings == 0 || wire->strings[0][0] != '\0')
    wire_fail (wire, _("the table of strings is missing"));
}

const char *
wire_string (struct wire *wire, uint64_t index)
{
  if (index < wire->n_strings)
    return wire->strings[index];
  wire_fail (wire, _("a string is missing"));
  return "";
}
