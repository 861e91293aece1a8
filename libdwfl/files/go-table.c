/* Read the table of functions that the Go runtime keeps of its own code.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/go-table.h"

/* Go's runtime/symtab.go defines the format.  */
#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* The header has 8 bytes, and then these words.  */
enum
{
  HEADER_COUNT = 0,
  HEADER_TEXT = 2,
  HEADER_NAMES = 3,
  HEADER_VALUES = 6,
  HEADER_FUNCTIONS = 7,
  HEADER_WORDS
};

/* The functions start with a sorted index.  Each entry has the offsets of a
   function and of its record, and one more follows for the end of the code. */
#define ENTRY_SIZE 8

/* Offsets in a record.  */
#define RECORD_NAME 4
#define RECORD_FRAME_SIZES 16
#define RECORD_FLAGS_1_18 37
#define RECORD_FLAGS_1_20 41

bool internal_function
__libdwfl_go_table (struct go_table *table, const unsigned char *bytes,
		    size_t size)
{
  if (size < 8 || bytes[3] != 0xff)
    return false;
  uint64_t magic = go_load (bytes, 6);
  size_t word = bytes[7];
  if ((magic != MAGIC_1_18 && magic != MAGIC_1_20)
      || (bytes[6] != 1 && bytes[6] != 4) || (word != 4 && word != 8)
      || size < 8 + HEADER_WORDS * word)
    return false;

  uint64_t header[HEADER_WORDS];
  for (size_t i = 0; i < HEADER_WORDS; i++)
    header[i] = go_load (bytes + 8 + i * word, word);
  if (header[HEADER_NAMES] >= size || header[HEADER_VALUES] >= size
      || header[HEADER_FUNCTIONS] >= size
      || (header[HEADER_COUNT]
	  >= (size - header[HEADER_FUNCTIONS]) / ENTRY_SIZE))
    return false;

  *table = (struct go_table){
    .bytes = bytes,
    .size = size,
    .text = header[HEADER_TEXT],
    .word = word,
    .quantum = bytes[6],
    .count = header[HEADER_COUNT],
    .names = header[HEADER_NAMES],
    .values = header[HEADER_VALUES],
    .functions = header[HEADER_FUNCTIONS],
    .flags = magic == MAGIC_1_18 ? RECORD_FLAGS_1_18 : RECORD_FLAGS_1_20,
  };
  return true;
}

static bool
read_number (const struct go_table *table, uint64_t *at, uint32_t *number)
{
  *number = 0;
  for (unsigned int shift = 0; shift < 32 && *at < table->size; shift += 7)
    {
      unsigned char byte = table->bytes[(*at)++];
      *number |= (uint32_t) (byte & 0x7f) << shift;
      if (byte < 0x80)
	return true;
    }
  return false;
}

/* Return the value, OFFSET bytes into a function, that the list at AT gives,
   or -1.  That has pairs of a change to the value and a length of code.  */
static int32_t
value_at (const struct go_table *table, uint64_t at, uint64_t offset)
{
  uint32_t value = -1, change, length;
  uint64_t end = 0;
  while (read_number (table, &at, &change) && (change != 0 || end == 0)
	 && read_number (table, &at, &length) && length != 0)
    {
      value += change & 1 ? ~(change >> 1) : change >> 1;
      end += (uint64_t) length * table->quantum;
      if (offset < end)
	return value <= INT32_MAX ? (int32_t) value : -1;
    }
  return -1;
}

struct go_function internal_function
__libdwfl_go_lookup (const struct go_table *table, GElf_Addr addr)
{
  const struct go_function none = { .frame_size = -1 };
  const unsigned char *index = table->bytes + table->functions;
  GElf_Addr offset = addr - table->text;
  size_t first = 0, end = table->count;
  if (offset < go_load (index, 4)
      || offset >= go_load (index + end * ENTRY_SIZE, 4))
    return none;
  while (end - first > 1)
    {
      size_t middle = first + (end - first) / 2;
      if (go_load (index + middle * ENTRY_SIZE, 4) <= offset)
	first = middle;
      else
	end = middle;
    }

  const unsigned char *entry = index + first * ENTRY_SIZE;
  uint64_t at = table->functions + go_load (entry + 4, 4);
  if (at + table->flags >= table->size)
    return none;
  const unsigned char *record = table->bytes + at;
  uint64_t name = table->names + go_load (record + RECORD_NAME, 4);
  if (name >= table->size
      || memchr (table->bytes + name, '\0', table->size - name) == NULL)
    return none;

  uint64_t start = go_load (entry, 4);
  uint64_t sizes = go_load (record + RECORD_FRAME_SIZES, 4);
  return (struct go_function){
    .name = (const char *) table->bytes + name,
    .start = table->text + start,
    .flags = record[table->flags],
    .frame_size
    = sizes != 0 ? value_at (table, table->values + sizes, offset - start) : -1
  };
}
