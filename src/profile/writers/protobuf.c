/* Writing a protocol buffer as a gzip file.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <system.h>
#include <libeu.h>
#include "../common/pprof-format.h"
#include "protobuf.h"

/* libeu.h has declared a different one.  */
#define crc32 zlib_crc32
#include <zlib.h>

#define MAX_NUMBER_SIZE 10

#define CHUNK_SIZE 32768
#define GZIP_WRAPPER 16

struct gzip
{
  FILE *out;
  z_stream stream;
};

static void
reserve (struct message *message, size_t size)
{
  if (size <= message->room - message->size)
    return;
  message->room = 2 * message->room + size;
  message->data = xrealloc (message->data, message->room);
}

void
message_element (struct message *list, uint64_t value)
{
  reserve (list, MAX_NUMBER_SIZE);
  for (; value >= 0x80; value >>= 7)
    list->data[list->size++] = value | 0x80;
  list->data[list->size++] = value;
}

void
message_number (struct message *message, unsigned int field, uint64_t value)
{
  if (value == 0)
    return;
  message_element (message, field << 3 | WIRE_NUMBER);
  message_element (message, value);
}

void
message_bytes (struct message *message, unsigned int field, const void *bytes,
	       size_t size)
{
  message_element (message, field << 3 | WIRE_BYTES);
  message_element (message, size);
  reserve (message, size);
  if (size > 0)
    memcpy (message->data + message->size, bytes, size);
  message->size += size;
}

void
message_nest (struct message *message, unsigned int field,
	      struct message *inner)
{
  message_bytes (message, field, inner->data, inner->size);
  inner->size = 0;
}

struct gzip *
gzip_new (FILE *out)
{
  struct gzip *gzip = xcalloc (1, sizeof *gzip);
  gzip->out = out;
  if (deflateInit2 (&gzip->stream, Z_BEST_SPEED, Z_DEFLATED,
		    MAX_WBITS + GZIP_WRAPPER, MAX_MEM_LEVEL,
		    Z_DEFAULT_STRATEGY)
      != Z_OK)
    error (2, 0, _("memory exhausted"));
  return gzip;
}

static void
squeeze (struct gzip *gzip, struct message *message, int flush)
{
  z_stream *stream = &gzip->stream;
  stream->next_in = message->data;
  stream->avail_in = message->size;
  do
    {
      unsigned char chunk[CHUNK_SIZE];
      stream->next_out = chunk;
      stream->avail_out = sizeof chunk;
      deflate (stream, flush);
      fwrite (chunk, 1, sizeof chunk - stream->avail_out, gzip->out);
      stream->next_out = NULL;
    }
  while (stream->avail_out == 0);
  message->size = 0;
}

void
gzip_drain (struct gzip *gzip, struct message *message)
{
  if (message->size >= CHUNK_SIZE)
    squeeze (gzip, message, Z_NO_FLUSH);
}

void
gzip_finish (struct gzip *gzip, struct message *message)
{
  squeeze (gzip, message, Z_FINISH);
  deflateEnd (&gzip->stream);
  free (gzip);
}
