/* What perf.data says about a recording, beside its records.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PERF_HEADER_H
#define PROFILE_PERF_HEADER_H 1

#include "../common/source.h"
#include "../stream/input.h"
#include "perf-build-ids.h"
#include "perf-events.h"

/* It starts as zero.  Strings are empty and numbers 0 where it is silent.  */
struct perf_header
{
  bool swap;
  bool pipe_form;     /* All of this comes in records.  */
  bool has_parts;     /* More records are in other files.  */
  bool unfinished;    /* The recorder did not get to complete the file.  */
  bool features_lost; /* Some of what follows the records is unreadable.  */
  uint64_t data_offset;
  uint64_t data_end; /* UINT64_MAX if it is that of the input.  */

  struct perf_events events;
  struct perf_build_ids build_ids;
  char hostname[65];
  char release[65];
  char arch[65];
  char command[256];
  uint64_t first_sample_time;
  uint64_t last_sample_time;
  pid_t target; /* The only thread that perf attached to, or -1 for all.  */
  char kernel_anchor[65];
  uint64_t kernel_anchor_address;
  struct kernel_modules kernel_modules;
};

/* Read HEADER from INPUT, and leave that at the first record.  */
bool perf_header_read (struct perf_header *header, struct input *input);

/* Add to HEADER what the current record of STREAM says, if anything.  */
void perf_header_record (struct perf_header *header,
			 struct perf_stream *stream);

void perf_header_free (struct perf_header *header);

#endif /* perf-header.h */
