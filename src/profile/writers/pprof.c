/* pprof's profile.proto, which is also how a profile is saved.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include "../common/intern.h"
#include "../common/pprof-format.h"
#include "protobuf.h"
#include "writers.h"

struct pprof
{
  struct gzip *gzip;
  struct message file;
  struct message item; /* The next field of FILE.  */
  struct message part; /* The next field of ITEM.  */
  struct intern strings;
  struct intern functions;

  /* The profile that is being written, and the IDs of its first mapping and
     location.  Its states have the locations after its last.  */
  const struct profile *profile;
  bool is_base;
  uint64_t first_mapping, first_location;
};

static uint32_t
string (struct pprof *p, const char *text)
{
  return intern (&p->strings, text, strlen (text), NULL);
}

static void
end_item (struct pprof *p, unsigned int field)
{
  message_nest (&p->file, field, &p->item);
  gzip_drain (p->gzip, &p->file);
}

static void
write_value_type (struct pprof *p, unsigned int field, const char *type,
		  const char *unit)
{
  message_number (&p->item, VALUE_TYPE_TYPE, string (p, type));
  message_number (&p->item, VALUE_TYPE_UNIT, string (p, unit));
  end_item (p, field);
}

static const char *
type_of (const struct profile_event *event)
{
  if (event->wall)
    return "wall";
  if (event->nanoseconds && event->timelike)
    return "cpu";
  return event->name[0] != '\0' ? event->name : "events";
}

static void
write_heading (struct pprof *p)
{
  const struct profile *profile = p->profile;
  const struct profile_event *event = &profile->event;
  write_value_type (p, PROFILE_SAMPLE_TYPE, "samples", "count");
  write_value_type (p, PROFILE_SAMPLE_TYPE, type_of (event), event->unit);
  write_value_type (p, PROFILE_PERIOD_TYPE, type_of (event), event->unit);
  /* Otherwise it is the last.  */
  if (!profile_by_events (profile))
    message_number (&p->file, PROFILE_DEFAULT_SAMPLE_TYPE,
		    string (p, "samples"));

  uint64_t period = event->period;
  if (period == 0 && profile->total.samples > 0)
    period = profile->total.events / profile->total.samples;
  message_number (&p->file, PROFILE_PERIOD, period);
  message_number (&p->file, PROFILE_TIME_NANOS, profile->date);
  message_number (&p->file, PROFILE_DURATION_NANOS, profile->duration);
  message_number (&p->file, PROFILE_COMMENT, string (p, profile->title));
}

/* Return INDEX as the file counts, where 0 is none.  */
static uint64_t
id_of (uint32_t index, uint64_t first)
{
  return index != NO_INDEX ? first + index : 0;
}

static void
write_own_heading (struct pprof *p)
{
  const struct profile *profile = p->profile;
  message_number (&p->item, HEADING_EVENT, string (p, profile->event.name));
  message_number (&p->item, HEADING_TIMELIKE, profile->event.timelike);
  message_number (&p->item, HEADING_WALL, profile->event.wall);
  message_number (&p->item, HEADING_PERIOD, profile->event.period);
  message_number (&p->item, HEADING_FREQUENCY, profile->event.frequency);
  message_number (&p->item, HEADING_INLINES, profile->inlines);
  message_number (&p->item, HEADING_BY_EVENTS,
		  profile->weight == WEIGHT_EVENTS);
  message_number (&p->item, HEADING_RESOLUTION, profile->resolution);
  message_number (&p->item, HEADING_LOST, profile->lost);
  end_item (p, PROFILE_HEADING);

  for (const char *line = profile->advice; *line != '\0'; line++)
    {
      size_t length = strcspn (line, "\n");
      message_element (&p->item, intern (&p->strings, line, length, NULL));
      line += length;
    }
  end_item (p, PROFILE_ADVICE);

  for (size_t i = 0; i < profile->n_processes; i++)
    {
      const struct profile_process *process = &profile->processes[i];
      message_number (&p->item, PROCESS_PID, process->pid);
      message_number (&p->item, PROCESS_PARENT, id_of (process->parent, 1));
      message_number (&p->item, PROCESS_NAME, string (p, process->name));
      message_number (&p->item, PROCESS_COMMAND, string (p, process->command));
      message_number (&p->item, PROCESS_START, process->start);
      message_number (&p->item, PROCESS_END, process->end);
      message_number (&p->item, PROCESS_LIFETIME, process->lifetime);
      end_item (p, PROFILE_PROCESS);
    }
}

static void
add_label (struct pprof *p, const char *key, unsigned int field,
	   uint64_t value)
{
  message_number (&p->part, LABEL_KEY, string (p, key));
  message_number (&p->part, field, value);
  message_nest (&p->item, SAMPLE_LABEL, &p->part);
}

static void
add_labels (struct pprof *p, const struct profile_entry *entry)
{
  const struct profile *profile = p->profile;
  const struct profile_thread *thread = &profile->threads[entry->thread];
  add_label (p, "pid", LABEL_NUM, profile->processes[thread->process].pid);
  add_label (p, "tid", LABEL_NUM, thread->tid);
  add_label (p, "comm", LABEL_STR, string (p, thread->name));
  if (profile->stacks[entry->stack].inferred != 0)
    add_label (p, "inferred", LABEL_STR, string (p, "true"));
  if (profile->event.wall)
    add_label (p, "state", LABEL_STR, string (p, state_name (entry->state)));
  if (p->is_base)
    add_label (p, "pprof::base", LABEL_STR, string (p, "true"));
}

static uint64_t
state_location (const struct pprof *p, enum thread_state state)
{
  return p->first_location + p->profile->n_locations + state - 1;
}

static void
add_stack (struct pprof *p, const struct profile_entry *entry)
{
  const struct profile *profile = p->profile;
  const struct profile_stack *stack = &profile->stacks[entry->stack];
  if (entry->state != THREAD_RUNNING)
    message_element (&p->part, state_location (p, entry->state));
  for (size_t i = 0; i < stack->depth;)
    {
      uint32_t location = profile->frames[stack_frame (stack, i)].location;
      message_element (&p->part, p->first_location + location);
      i += profile->locations[location].frame_count;
    }
  message_nest (&p->item, SAMPLE_LOCATION_ID, &p->part);
}

/* Add what only we read of ENTRY.  SAMPLE is its first, and NEXT has the one
   after each.  */
static void
add_own_fields (struct pprof *p, const struct profile_entry *entry,
		uint32_t sample, const uint32_t *next)
{
  const struct profile *profile = p->profile;
  message_number (&p->item, SAMPLE_PROCESS,
		  id_of (profile->threads[entry->thread].process, 1));
  message_number (&p->item, SAMPLE_INFERRED,
		  profile->stacks[entry->stack].inferred);
  for (uint64_t time = 0; sample != NO_INDEX; sample = next[sample])
    {
      message_element (&p->part, profile->samples[sample].time - time);
      message_element (&p->part, profile->samples[sample].samples);
      message_element (&p->part, profile->samples[sample].events);
      time = profile->samples[sample].time;
    }
  message_nest (&p->item, SAMPLE_TIMES, &p->part);
}

static void
write_samples (struct pprof *p, bool with_own_fields)
{
  const struct profile *profile = p->profile;
  uint32_t *first = xcalloc (profile->n_entries + 1, sizeof *first);
  uint32_t *next = xcalloc (profile->n_samples + 1, sizeof *next);
  for (size_t i = 0; i < profile->n_entries; i++)
    first[i] = NO_INDEX;
  for (size_t i = profile->n_samples; i-- > 0;)
    {
      next[i] = first[profile->samples[i].entry];
      first[profile->samples[i].entry] = i;
    }

  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const struct profile_entry *entry = &profile->entries[i];
      struct profile_sum sum = entry->sum;
      add_stack (p, entry);
      message_element (&p->part, p->is_base ? -sum.samples : sum.samples);
      message_element (&p->part, p->is_base ? -sum.events : sum.events);
      message_nest (&p->item, SAMPLE_VALUE, &p->part);
      add_labels (p, entry);
      if (with_own_fields)
	add_own_fields (p, entry, first[i], next);
      end_item (p, PROFILE_SAMPLE);
    }
  free (first);
  free (next);
}

static void
write_mapping (struct pprof *p, uint32_t index)
{
  const struct profile_mapping *mapping = &p->profile->mappings[index];
  bool inlines = p->profile->inlines;
  message_number (&p->item, MAPPING_ID, id_of (index, p->first_mapping));
  message_number (&p->item, MAPPING_MEMORY_START, mapping->start);
  message_number (&p->item, MAPPING_MEMORY_LIMIT,
		  mapping->start + mapping->size);
  message_number (&p->item, MAPPING_FILE_OFFSET, mapping->offset);
  message_number (&p->item, MAPPING_FILENAME, string (p, mapping->file));
  message_number (&p->item, MAPPING_BUILD_ID, string (p, mapping->build_id));
  message_number (&p->item, MAPPING_HAS_FUNCTIONS, true);
  message_number (&p->item, MAPPING_HAS_FILENAMES, inlines);
  message_number (&p->item, MAPPING_HAS_LINE_NUMBERS, inlines);
  message_number (&p->item, MAPPING_HAS_INLINE_FRAMES, inlines);
  end_item (p, PROFILE_MAPPING);
}

/* pprof takes the first mapping for the main program.  Return that of the
   program with the most locations.  */
static uint32_t
main_mapping (const struct profile *profile)
{
  size_t *locations = xcalloc (profile->n_mappings, sizeof *locations);
  for (size_t i = 0; i < profile->n_locations; i++)
    if (profile->locations[i].mapping != NO_INDEX)
      locations[profile->locations[i].mapping]++;

  uint32_t best = 0;
  for (size_t i = 0; i < profile->n_mappings; i++)
    {
      const char *file = profile->mappings[i].file;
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
  if (p->profile->n_mappings == 0)
    return;
  uint32_t first = main_mapping (p->profile);
  write_mapping (p, first);
  for (size_t i = 0; i < p->profile->n_mappings; i++)
    if (i != first)
      write_mapping (p, i);
}

/* Add FRAME, which is in FUNCTION, to the location that is being written.  */
static void
add_line (struct pprof *p, const struct profile_function *function,
	  const struct profile_frame *frame)
{
  const uintptr_t key[]
      = { (uintptr_t) function->name, (uintptr_t) function->file,
	  function->kind, (uintptr_t) frame->symbol,
	  (uintptr_t) frame->source };
  bool added;
  uint32_t id = intern (&p->functions, key, sizeof key, &added) + 1;
  if (added)
    {
      struct message *part = &p->part;
      message_number (part, FUNCTION_ID, id);
      message_number (part, FUNCTION_NAME, string (p, function->name));
      /* pprof would cut down a name that equals its system name.  */
      if (frame->symbol != function->name)
	message_number (part, FUNCTION_SYSTEM_NAME, string (p, frame->symbol));
      message_number (part, FUNCTION_FILENAME, string (p, frame->source));
      message_number (part, FUNCTION_OWN_KIND, function->kind + 1);
      message_number (part, FUNCTION_OWN_FILE, string (p, function->file));
      if (function->plain_name != function->name)
	message_number (part, FUNCTION_PLAIN_NAME,
			string (p, function->plain_name));
      message_nest (&p->file, PROFILE_FUNCTION, part);
    }
  message_number (&p->part, LINE_FUNCTION_ID, id);
  message_number (&p->part, LINE_LINE, frame->line);
  message_nest (&p->item, LOCATION_LINE, &p->part);
}

static void
write_location (struct pprof *p, uint32_t index)
{
  const struct profile *profile = p->profile;
  const struct profile_location *location = &profile->locations[index];
  uint64_t address = location->address;
  if (location->mapping != NO_INDEX)
    address += (profile->mappings[location->mapping].start
		- profile->mappings[location->mapping].offset);
  message_number (&p->item, LOCATION_ID, id_of (index, p->first_location));
  message_number (&p->item, LOCATION_MAPPING_ID,
		  id_of (location->mapping, p->first_mapping));
  message_number (&p->item, LOCATION_ADDRESS, address);

  const struct profile_frame *frames = &profile->frames[location->first_frame];
  for (size_t i = 0; i < location->frame_count; i++)
    add_line (p, &profile->functions[frames[i].function], &frames[i]);
  end_item (p, PROFILE_LOCATION);
}

static void
write_state (struct pprof *p, enum thread_state state)
{
  const char *name = state_frame (state);
  message_number (&p->item, LOCATION_ID, state_location (p, state));
  message_number (&p->item, LOCATION_FOR_OTHERS, true);
  add_line (p, &(struct profile_function){ name, name, "", FUNCTION_STOP },
	    &(struct profile_frame){ .source = "", .symbol = "" });
  end_item (p, PROFILE_LOCATION);
}

static void
write_profile (struct pprof *p, bool with_own_fields)
{
  const struct profile *profile = p->profile;
  if (with_own_fields)
    write_own_heading (p);
  write_samples (p, with_own_fields);
  write_mappings (p);
  for (size_t i = 0; i < profile->n_locations; i++)
    write_location (p, i);
  if (profile->event.wall)
    {
      write_state (p, THREAD_WAITING);
      write_state (p, THREAD_PREEMPTED);
    }
  p->first_mapping += profile->n_mappings;
  p->first_location = state_location (p, N_THREAD_STATES);
}

void
pprof_write (FILE *out, const struct profile *profile,
	     const struct profile *base)
{
  struct pprof p = { .gzip = gzip_new (out),
		     .profile = profile,
		     .first_mapping = 1,
		     .first_location = 1 };
  string (&p, "");
  write_heading (&p);
  write_profile (&p, base == NULL);
  if (base != NULL)
    {
      p.profile = base;
      p.is_base = true;
      write_profile (&p, false);
    }

  for (size_t i = 0; i < p.strings.count; i++)
    {
      message_bytes (&p.file, PROFILE_STRING_TABLE, intern_key (&p.strings, i),
		     intern_size (&p.strings, i));
      gzip_drain (p.gzip, &p.file);
    }
  gzip_finish (p.gzip, &p.file);

  intern_clear (&p.strings);
  intern_clear (&p.functions);
  free (p.file.data);
  free (p.item.data);
  free (p.part.data);
}
