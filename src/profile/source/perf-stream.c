/* The records of perf.data, with the compressed ones unpacked.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <system.h>
#ifdef USE_ZSTD
# include <zstd.h>
#endif
#include "../common/signals.h"
#include "perf-record.h"
#include "perf-stream.h"

enum
{
  /* These two are followed by data that their size does not count.  */
  RECORD_TRACING_DATA = 66,
  RECORD_AUXTRACE = 71,
  RECORD_COMPRESSED = 81,
  RECORD_COMPRESSED2 = 83,
};

/* What one compressed record may unpack to.  perf packs at most one ring's
   worth at a time, and a single 64 KiB record rarely holds 30 MiB.  */
#define MAX_UNPACKED_MIB 512

void
perf_stream_init (struct perf_stream *stream, struct input *input, bool swap,
		  uint64_t end)
{
  *stream = (struct perf_stream){ .input = input, .swap = swap, .end = end };
  input_init (&stream->unpacked, -1, input->name);
}

void
perf_stream_free (struct perf_stream *stream)
{
#ifdef USE_ZSTD
  ZSTD_freeDStream (stream->decompressor);
#endif
  input_free (&stream->unpacked);
}

struct cursor
perf_stream_body (const struct perf_stream *stream)
{
  return (struct cursor){ .next = stream->record + RECORD_HEADER_SIZE,
			  .left = stream->size - RECORD_HEADER_SIZE,
			  .swap = stream->swap };
}

static bool
fail (struct perf_stream *stream, const char *problem)
{
  if (input_intact (stream->input))
    input_fail (stream->input, stream->offset, "%s", problem);
  return false;
}

/* Unpack some more of the last compressed record.  */
static bool
unpack (struct perf_stream *stream)
{
#ifdef USE_ZSTD
  if (stream->decompressor == NULL)
    stream->decompressor = ZSTD_createDStream ();
  if (stream->decompressor == NULL)
    return fail (stream, _("memory exhausted"));
  if (signals_stop_requested ())
    return fail (stream, _("stopped by a signal"));
  if (stream->unpacked.offset - stream->unpacked_at_record
      > (uint64_t) MAX_UNPACKED_MIB << 20)
    return input_fail (stream->input, stream->offset,
		       _("a compressed record unpacks to over %d MiB"),
		       MAX_UNPACKED_MIB);

  ZSTD_inBuffer in = { .src = stream->packed, .size = stream->packed_size };
  ZSTD_outBuffer out = { .pos = 0 };
  out.dst = input_room (&stream->unpacked, &out.size);
  size_t result = ZSTD_decompressStream (stream->decompressor, &out, &in);
  if (ZSTD_isError (result))
    return input_fail (stream->input, stream->offset,
		       _("cannot unpack a compressed record: %s"),
		       ZSTD_getErrorName (result));
  stream->unpacked.available += out.pos;
  stream->packed += in.pos;
  stream->packed_size -= in.pos;
  stream->more_unpacked = stream->packed_size != 0 || out.pos == out.size;
  return true;
#else
  return fail (stream, _("compressed records need a build with zstd; "
			 "record without -z"));
#endif
}

static bool
start_unpacking (struct perf_stream *stream)
{
  struct cursor cursor = perf_stream_body (stream);
  uint64_t size
      = stream->type == RECORD_COMPRESSED2 ? take64 (&cursor) : cursor.left;
  stream->packed = take (&cursor, size, 1);
  stream->packed_size = size;
  stream->more_unpacked = true;
  stream->unpacked_at_record = stream->unpacked.offset;
  return !cursor.overrun
	 || fail (stream, _("a compressed record is shorter than its data"));
}

/* Take a record from FROM, if a whole one comes.  */
static bool
take_record (struct perf_stream *stream, struct input *from)
{
  const unsigned char *header = input_peek (from, RECORD_HEADER_SIZE);
  if (header == NULL)
    return false;
  stream->type = load32 (header, stream->swap);
  stream->size = load16 (header + 6, stream->swap);
  if (stream->size < RECORD_HEADER_SIZE)
    return fail (stream, _("a record has an impossible size"));
  stream->record = input_peek (from, stream->size);
  if (stream->record == NULL)
    return false;
  stream->from = from;
  input_advance (from, stream->size);
  return true;
}

/* Take a record from the input itself.  */
static bool
take_outer_record (struct perf_stream *stream)
{
  struct input *input = stream->input;
  stream->offset = input->offset;
  if (input->offset < stream->end && take_record (stream, input))
    return (input->offset <= stream->end
	    || fail (stream, _("a record runs past the end of the data")));

  if (input->offset < stream->end
      && (input->available != 0 || stream->end != UINT64_MAX))
    return fail (stream, _("the input is cut short"));
  if (stream->unpacked.available != 0)
    return fail (stream, _("the compressed data is cut short"));
  return false;
}

static bool
skip_payload (struct perf_stream *stream)
{
  struct cursor cursor = perf_stream_body (stream);
  uint64_t size
      = stream->type == RECORD_AUXTRACE ? take64 (&cursor) : take32 (&cursor);
  /* simpleperf has the tracing data within the record, where perf has only
     padding.  */
  if (stream->type == RECORD_TRACING_DATA && cursor.left >= size)
    return true;
  return (input_skip (stream->input, size)
	  || fail (stream, _("the input is cut short")));
}

bool
perf_stream_next (struct perf_stream *stream)
{
  while (!stream->input->failed)
    {
      if (stream->unpacked.available != 0
	  && take_record (stream, &stream->unpacked))
	return true;
      if (stream->input->failed)
	break;

      if (stream->more_unpacked)
	unpack (stream);
      else if (!take_outer_record (stream))
	break;
      else if (stream->type == RECORD_COMPRESSED
	       || stream->type == RECORD_COMPRESSED2)
	start_unpacking (stream);
      else if (stream->type == RECORD_TRACING_DATA
	       || stream->type == RECORD_AUXTRACE)
	skip_payload (stream);
      else
	return true;
    }
  return false;
}
