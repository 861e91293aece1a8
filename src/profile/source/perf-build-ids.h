/* The build IDs that perf lists by path, and the mappings they apply to.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PERF_BUILD_IDS_H
#define PROFILE_PERF_BUILD_IDS_H 1

#include "../common/intern.h"
#include "perf-parts.h"
#include "perf-record.h"

struct inode
{
  uint64_t number;     /* Or 0 if unknown.  */
  uint64_t generation; /* Likewise.  */
};

struct perf_build_id
{
  unsigned char bits[20];
  size_t length; /* 0 if the path is listed with several.  */

  bool looked;	      /* We have looked for the file that is at the path...  */
  struct inode local; /* ...and found this one.  */
  struct inode first; /* The first that the recording maps there...  */
  bool several;	      /* ...which is not the only one.  */
};

/* It starts as zero.  */
struct perf_build_ids
{
  struct intern paths;

  /* For the caller to set: the records can be read again from START of
     STREAM, and in PARTS.  */
  const struct perf_stream *stream;
  uint64_t start;
  const struct perf_parts *parts;
  bool this_machine;
  bool recorder_is_32_bit;
  pid_t target; /* The process that perf attached to.  */

  bool surveyed; /* FIRST and SEVERAL cover the whole recording.  */
  uint64_t target_ended;
};

/* Take one entry of the list.  */
void perf_build_ids_take (struct perf_build_ids *ids, struct cursor *cursor);

const struct perf_build_id *
perf_build_ids_find (const struct perf_build_ids *ids, const char *path);

/* Give MAP the build ID of its path, if that is known to be its file's.  */
void perf_build_ids_apply (struct perf_build_ids *ids, Dwfl_Mapping *map);

/* Return the time at which the last thread of the target ended, or 0.  */
uint64_t perf_build_ids_target_ended (struct perf_build_ids *ids);

void perf_build_ids_free (struct perf_build_ids *ids);

#endif /* perf-build-ids.h */
