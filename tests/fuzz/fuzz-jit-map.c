/* Fuzz the parser of /tmp/perf-PID.map.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include "../../src/profile/jit/jit-map.h"
#include "../../src/profile/common/text.h"

/* Small, so that inputs reach it.  */
#define MAX_BYTES 8192

static void
check_address (const struct jit_map *whole, const struct jit_map *pieces,
	       uint64_t address)
{
  const struct jit_range *range = jit_map_find (whole, address);
  const struct jit_range *other = jit_map_find (pieces, address);
  assert ((range == NULL) == (other == NULL));
  if (range == NULL || other == NULL)
    return;
  const char *name = range->name;
  assert (strcmp (name, other->name) == 0);
  assert (range->entry == other->entry && range->entry <= address);

  /* What is printable stays as it is.  */
  char text[TEXT_SIZE], again[TEXT_SIZE];
  size_t length = printable (text, name);
  assert (length > 0 && strpbrk (text, "\t\n\r\033\177") == NULL);
  assert (printable (again, text) == length);
}

/* The map must be the same however the file grew.  */
int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  char *text = calloc (size + 1, 1);
  if (text == NULL)
    return 0;
  memcpy (text, data, size);

  struct jit_map *whole = jit_map_new (MAX_BYTES);
  struct jit_map *pieces = jit_map_new (MAX_BYTES);
  jit_map_feed (whole, NULL, (const char *) data, size);
  for (size_t at = 0, step; at < size; at += step)
    {
      step = 1 + data[at] % (size - at) % 17;
      jit_map_feed (pieces, NULL, (const char *) data + at, step);
    }

  for (char *line = text; line != NULL; line = strchr (line + 1, '\n'))
    {
      char *end;
      uint64_t start = strtoull (line, &end, 16);
      uint64_t length = strtoull (end, NULL, 16);
      check_address (whole, pieces, start - 1);
      check_address (whole, pieces, start);
      check_address (whole, pieces, start + length - 1);
      check_address (whole, pieces, start + length);
      if (line[0] == '\0')
	break;
    }

  jit_map_free (whole);
  jit_map_free (pieces);
  free (text);
  return 0;
}
