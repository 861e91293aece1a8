/* pprof's profile.proto.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include "../model/tally.h"
#include "protobuf.h"
#include "writers.h"

/* The fields' numbers, each after the name of its message.  */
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

/* The texts serve as the string table.  An ID is our number plus 1.  */
struct pprof
{
  struct tally *tally;
  struct names *names;
  struct gzip *gzip;
  struct message profile;
  struct message item; /* The next field of PROFILE.  */
  struct message part; /* The next field of ITEM.  */
  struct intern functions;
};

static void
end_item (struct pprof *p, unsigned int field)
{
  message_nest (&p->profile, field, &p->item);
  gzip_drain (p->gzip, &p->profile);
}

static void
write_value_type (struct pprof *p, unsigned int field, uint32_t type,
		  const char *unit)
{
  message_number (&p->item, VALUE_TYPE_TYPE, type);
  message_number (&p->item, VALUE_TYPE_UNIT, names_add_text (p->names, unit));
  end_item (p, field);
}

static void
write_heading (struct pprof *p)
{
  const struct tally *tally = p->tally;
  uint32_t type = tally->counter_name;
  if (tally->nanoseconds || type == 0)
    type = names_add_text (p->names, tally->nanoseconds ? "cpu" : "events");
  const char *unit = tally->nanoseconds ? "nanoseconds" : "count";
  uint32_t samples = names_add_text (p->names, "samples");
  write_value_type (p, PROFILE_SAMPLE_TYPE, samples, "count");
  write_value_type (p, PROFILE_SAMPLE_TYPE, type, unit);
  write_value_type (p, PROFILE_PERIOD_TYPE, type, unit);
  /* Otherwise it is the last.  */
  if (!tally_by_events (tally))
    message_number (&p->profile, PROFILE_DEFAULT_SAMPLE_TYPE, samples);

  uint64_t period = tally->period;
  if (period == 0 && tally->total.samples > 0)
    period = tally->total.events / tally->total.samples;
  message_number (&p->profile, PROFILE_PERIOD, period);
  message_number (&p->profile, PROFILE_TIME_NANOS,
		  p->names->setup->start_time);
  message_number (&p->profile, PROFILE_DURATION_NANOS,
		  tally->last_time - tally->first_time);
  message_number (&p->profile, PROFILE_COMMENT, tally->title);
}

static void
add_label (struct pprof *p, const char *key, unsigned int field,
	   uint64_t value)
{
  message_number (&p->part, LABEL_KEY, names_add_text (p->names, key));
  message_number (&p->part, field, value);
  message_nest (&p->item, SAMPLE_LABEL, &p->part);
}

static void
write_sample (struct pprof *p, struct tally_row row)
{
  for (size_t i = 0; i < row.depth; i++)
    message_element (&p->part, row.key->frames[i] + 1);
  message_nest (&p->item, SAMPLE_LOCATION_ID, &p->part);
  message_element (&p->part, row.sum->samples);
  message_element (&p->part, row.sum->events);
  message_nest (&p->item, SAMPLE_VALUE, &p->part);

  const struct thread *thread = tally_thread (p->tally, row.key->thread);
  add_label (p, "pid", LABEL_NUM, thread->pid);
  add_label (p, "tid", LABEL_NUM, thread->tid);
  add_label (p, "comm", LABEL_STR, thread->comm);
  if (row.key->inferred)
    add_label (p, "inferred", LABEL_STR, names_add_text (p->names, "true"));
  end_item (p, PROFILE_SAMPLE);
}

static uint64_t
segment_start (const struct names *names, uint32_t id)
{
  return *(const uint64_t *) intern_value (&names->segments, id);
}

static void
write_mapping (struct pprof *p, uint32_t id)
{
  const struct segment *segment = intern_key (&p->names->segments, id);
  uint64_t start = segment_start (p->names, id);
  bool inlines = p->names->setup->inlines;
  message_number (&p->item, MAPPING_ID, id + 1);
  message_number (&p->item, MAPPING_MEMORY_START, start);
  message_number (&p->item, MAPPING_MEMORY_LIMIT, start + segment->size);
  message_number (&p->item, MAPPING_FILE_OFFSET, segment->offset);
  message_number (&p->item, MAPPING_FILENAME, segment->file);
  message_number (&p->item, MAPPING_BUILD_ID, segment->build_id);
  message_number (&p->item, MAPPING_HAS_FUNCTIONS, true);
  message_number (&p->item, MAPPING_HAS_FILENAMES, inlines);
  message_number (&p->item, MAPPING_HAS_LINE_NUMBERS, inlines);
  message_number (&p->item, MAPPING_HAS_INLINE_FRAMES, inlines);
  end_item (p, PROFILE_MAPPING);
}

/* pprof takes the first mapping for the main program.  Return that of the
   program with the most locations.  */
static uint32_t
main_segment (const struct names *names)
{
  size_t *locations = xcalloc (names->segments.count, sizeof *locations);
  for (size_t i = 0; i < names->locations.count; i++)
    if (names_location (names, i)->segment != NO_SEGMENT)
      locations[names_location (names, i)->segment]++;

  uint32_t best = 0;
  for (size_t i = 0; i < names->segments.count; i++)
    {
      const struct segment *segment = intern_key (&names->segments, i);
      const char *file = names_text (names, segment->file);
      if (file[0] != '/' || strstr (strrchr (file, '/'), ".so") != NULL)
	locations[i] = 0;
      if (locations[i] > locations[best])
	best = i;
    }
  free (locations);
  return best;
}

static void
write_mappings (struct pprof *p)
{
  if (p->names->segments.count == 0)
    return;
  uint32_t first = main_segment (p->names);
  write_mapping (p, first);
  for (size_t i = 0; i < p->names->segments.count; i++)
    if (i != first)
      write_mapping (p, i);
}

/* Return the ID of the function of CALL, which is written when it is new.  */
static uint32_t
function_id (struct pprof *p, const struct call *call)
{
  uint32_t name = names_function (p->names, call->function)->name;
  uint32_t key[] = { name, call->symbol, call->source };
  bool added;
  uint32_t id = intern (&p->functions, key, sizeof key, &added) + 1;
  if (added)
    {
      message_number (&p->part, FUNCTION_ID, id);
      message_number (&p->part, FUNCTION_NAME, name);
      /* pprof would cut down a name that equals its system name.  */
      if (call->symbol != name)
	message_number (&p->part, FUNCTION_SYSTEM_NAME, call->symbol);
      message_number (&p->part, FUNCTION_FILENAME, call->source);
      message_nest (&p->profile, PROFILE_FUNCTION, &p->part);
    }
  return id;
}

static void
write_location (struct pprof *p, uint32_t id)
{
  const struct names *names = p->names;
  const struct location *location = names_location (names, id);
  uint64_t address = location->address;
  message_number (&p->item, LOCATION_ID, id + 1);
  if (location->segment != NO_SEGMENT)
    {
      const struct segment *segment
	  = intern_key (&names->segments, location->segment);
      address += segment_start (names, location->segment) - segment->offset;
      message_number (&p->item, LOCATION_MAPPING_ID, location->segment + 1);
    }
  message_number (&p->item, LOCATION_ADDRESS, address);

  for (size_t i = 0; i < location->call_count; i++)
    {
      const struct call *call = &names_calls (names, location)[i];
      uint32_t function = function_id (p, call);
      message_number (&p->part, LINE_FUNCTION_ID, function);
      message_number (&p->part, LINE_LINE, call->line);
      message_nest (&p->item, LOCATION_LINE, &p->part);
    }
  end_item (p, PROFILE_LOCATION);
}

static void
write_pprof (struct tally *tally, FILE *out)
{
  struct names *names = &tally->names;
  struct pprof p = { .tally = tally, .names = names, .gzip = gzip_new (out) };

  write_heading (&p);
  for (size_t i = 0; i < tally->stacks.count; i++)
    write_sample (&p, tally_row (tally, i));
  write_mappings (&p);
  for (size_t i = 0; i < names->locations.count; i++)
    write_location (&p, i);
  for (size_t i = 0; i < names->texts.count; i++)
    {
      message_bytes (&p.profile, PROFILE_STRING_TABLE, names_text (names, i),
		     intern_size (&names->texts, i));
      gzip_drain (p.gzip, &p.profile);
    }
  gzip_finish (p.gzip, &p.profile);

  intern_clear (&p.functions);
  free (p.profile.data);
  free (p.item.data);
  free (p.part.data);
}

struct writer *
pprof_writer_new (const struct writer_setup *setup)
{
  return tally_writer_new (setup, TALLY_LOCATIONS, write_pprof);
}
