/* All of an input, expanded if it is a gzip file.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <system.h>
#include <libeu.h>
#include "contents.h"

/* libeu.h has declared a different one.  */
#define crc32 zlib_crc32
#define ZLIB_CONST
#include <zlib.h>

#define MEBIBYTE ((size_t) 1 << 20)
#define MAX_SIZE (512 * MEBIBYTE)
/* Past the first few mebibytes, a file may not expand more than this.  Our
   own level of compression cannot.  */
#define MAX_RATIO 256
#define ANY_RATIO_SIZE (16 * MEBIBYTE)

#define STEP ((size_t) 65536)
#define GZIP_WRAPPER 16

struct contents
{
  unsigned char *data;
  size_t size, room;
};

bool
is_gzip (struct input *input)
{
  const unsigned char *magic = input_peek (input, 2);
  return magic != NULL && magic[0] == 0x1f && magic[1] == 0x8b;
}

/* Make room for STEP more bytes, unless there are too many already.  */
static bool
make_room (struct contents *contents, struct input *input)
{
  if (contents->size > MAX_SIZE)
    return input_fail (input, input->offset,
		       _("the profile is larger than the limit of %zu MiB"),
		       MAX_SIZE / MEBIBYTE);
  if (contents->size > ANY_RATIO_SIZE
      && contents->size / MAX_RATIO > input->offset)
    return input_fail (input, input->offset,
		       _("the file expands more than the limit of %d times"),
		       MAX_RATIO);
  if (contents->room - contents->size < STEP)
    {
      contents->room = MIN (2 * contents->room, MAX_SIZE) + STEP;
      contents->data = xrealloc (contents->data, contents->room);
    }
  return true;
}

static void
copy (struct contents *contents, struct input *input)
{
  while (make_room (contents, input) && input_peek (input, 1) != NULL)
    {
      size_t size = MIN (input->available, STEP);
      memcpy (contents->data + contents->size, input->next, size);
      contents->size += size;
      input_advance (input, size);
    }
}

static void
expand (struct contents *contents, struct input *input)
{
  z_stream stream = { 0 };
  int result = inflateInit2 (&stream, MAX_WBITS + GZIP_WRAPPER);
  while (result == Z_OK && make_room (contents, input)
	 && input_peek (input, 1) != NULL)
    {
      stream.next_in = input->next;
      stream.avail_in = MIN (input->available, STEP);
      stream.next_out = contents->data + contents->size;
      stream.avail_out = STEP;
      result = inflate (&stream, Z_NO_FLUSH);
      input_advance (input, stream.next_in - input->next);
      contents->size = stream.next_out - contents->data;
      /* A gzip file may have several members.  */
      if (result == Z_STREAM_END && input_peek (input, 1) != NULL)
	result = inflateReset (&stream);
    }

  if (result == Z_OK)
    input_fail (input, input->offset, _("the gzip file is cut short"));
  else if (result != Z_STREAM_END)
    input_fail (input, input->offset, _("the gzip file is damaged: %s"),
		stream.msg ?: zError (result));
  inflateEnd (&stream);
}

unsigned char *
read_contents (struct input *input, size_t *size)
{
  struct contents contents = { 0 };
  if (is_gzip (input))
    expand (&contents, input);
  else
    copy (&contents, input);
  *size = contents.size;
  if (input_intact (input) && !input->failed)
    return contents.data;
  free (contents.data);
  return NULL;
}
