/* The records of perf.data, with the compressed ones unpacked.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PERF_STREAM_H
#define PROFILE_PERF_STREAM_H 1

#include "../stream/bytes.h"
#include "../stream/input.h"

struct perf_stream
{
  struct input *input;
  bool swap;
  uint64_t end; /* Of the records in INPUT, or UINT64_MAX for all of it.  */

  /* The current record.  Its bytes are in the current chunk of FROM.  */
  const unsigned char *record;
  uint32_t type;
  size_t size;
  struct input *from;
  uint64_t offset; /* In INPUT, of it or of the record that held it.  */

  /* All compressed records form one zstd stream.  */
  struct input unpacked;
  void *decompressor;
  const unsigned char *packed; /* What is left of the last of them.  */
  size_t packed_size;
  bool more_unpacked; /* The decompressor may hold output back.  */
  uint64_t unpacked_at_record;
};

/* Start at the current offset of INPUT.  */
void perf_stream_init (struct perf_stream *stream, struct input *input,
		       bool swap, uint64_t end);

/* Step to the next record.  Returns false at the end, or on failure, which
   is reported on the input.  */
bool perf_stream_next (struct perf_stream *stream);

/* Return what follows the header of the current record.  */
struct cursor perf_stream_body (const struct perf_stream *stream);

void perf_stream_free (struct perf_stream *stream);

#endif /* perf-stream.h */
