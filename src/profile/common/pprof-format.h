/* The fields of pprof's profile.proto, and those that we add to it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PPROF_FORMAT_H
#define PROFILE_PPROF_FORMAT_H 1

enum wire_type
{
  WIRE_NUMBER = 0,
  WIRE_FIXED64 = 1,
  WIRE_BYTES = 2,
  WIRE_FIXED32 = 5,
};

/* Each is named after its message.  */
enum
{
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE = 2,
  PROFILE_MAPPING = 3,
  PROFILE_LOCATION = 4,
  PROFILE_FUNCTION = 5,
  PROFILE_STRING_TABLE = 6,
  PROFILE_TIME_NANOS = 9,
  PROFILE_DURATION_NANOS = 10,
  PROFILE_PERIOD_TYPE = 11,
  PROFILE_PERIOD = 12,
  PROFILE_COMMENT = 13,
  PROFILE_DEFAULT_SAMPLE_TYPE = 14,

  VALUE_TYPE_TYPE = 1,
  VALUE_TYPE_UNIT = 2,

  SAMPLE_LOCATION_ID = 1,
  SAMPLE_VALUE = 2,
  SAMPLE_LABEL = 3,

  LABEL_KEY = 1,
  LABEL_STR = 2,
  LABEL_NUM = 3,

  MAPPING_ID = 1,
  MAPPING_MEMORY_START = 2,
  MAPPING_MEMORY_LIMIT = 3,
  MAPPING_FILE_OFFSET = 4,
  MAPPING_FILENAME = 5,
  MAPPING_BUILD_ID = 6,
  MAPPING_HAS_FUNCTIONS = 7,
  MAPPING_HAS_FILENAMES = 8,
  MAPPING_HAS_LINE_NUMBERS = 9,
  MAPPING_HAS_INLINE_FRAMES = 10,

  LOCATION_ID = 1,
  LOCATION_MAPPING_ID = 2,
  LOCATION_ADDRESS = 3,
  LOCATION_LINE = 4,

  LINE_FUNCTION_ID = 1,
  LINE_LINE = 2,

  FUNCTION_ID = 1,
  FUNCTION_NAME = 2,
  FUNCTION_SYSTEM_NAME = 3,
  FUNCTION_FILENAME = 4,
};

/* Ours, which other readers pass over.  They hold what struct profile has
   under the same names.  A string is an index in the string table, and a
   process is its place among the PROFILE_PROCESS fields, from 1.  Their
   numbers, and those of enum function_kind, are in saved files for good.  */
enum
{
  OWN_FIELDS = 2000,

  PROFILE_HEADING = OWN_FIELDS,
  PROFILE_PROCESS,
  PROFILE_ADVICE, /* A string for each line.  */

  HEADING_EVENT = 1,
  HEADING_TIMELIKE = 2,
  HEADING_WALL = 3,
  HEADING_PERIOD = 4,
  HEADING_INLINES = 5,
  HEADING_RESOLUTION = 6,
  HEADING_LOST = 7,
  HEADING_FREQUENCY = 8,
  HEADING_BY_EVENTS = 9, /* The user has asked for that weight.  */

  PROCESS_PID = 1,
  PROCESS_PARENT = 2,
  PROCESS_NAME = 3,
  PROCESS_COMMAND = 4,
  PROCESS_START = 5,
  PROCESS_END = 6,
  PROCESS_LIFETIME = 7,

  SAMPLE_PROCESS = OWN_FIELDS,
  SAMPLE_INFERRED,
  /* A packed list.  For each sample of the entry: its time less that of the
     one before, how many it stands for, and their events.  */
  SAMPLE_TIMES,

  LOCATION_FOR_OTHERS = OWN_FIELDS, /* It only shows a sample's state.  */

  FUNCTION_OWN_KIND = OWN_FIELDS, /* Plus 1.  */
  FUNCTION_OWN_FILE,
  FUNCTION_PLAIN_NAME, /* Unless that is its name.  */
};

#endif /* pprof-format.h */
