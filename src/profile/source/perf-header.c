/* What perf.data says about a recording, beside its records.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <libeu.h>
#include <system.h>
#include "perf-header.h"

#define PIPE_HEADER_SIZE 16
#define FILE_HEADER_SIZE 104
#define FEATURE_WORDS 4
#define MAX_KERNEL_MODULES 4096
/* Of the attributes, of one's IDs, and of each feature that we read.  */
#define MAX_SECTION_SIZE ((uint64_t) 16 * 1024 * 1024)

enum
{
  FEATURE_BUILD_ID = 2,
  FEATURE_HOSTNAME = 3,
  FEATURE_OSRELEASE = 4,
  FEATURE_ARCH = 6,
  FEATURE_CMDLINE = 11,
  FEATURE_EVENT_DESC = 12,
  FEATURE_SAMPLE_TIME = 21,
  FEATURE_DIR_FORMAT = 24,
  FEATURE_SIMPLEPERF_INFO = 129,

  FEATURES_USED
  = (1 << FEATURE_BUILD_ID | 1 << FEATURE_HOSTNAME | 1 << FEATURE_OSRELEASE
     | 1 << FEATURE_ARCH | 1 << FEATURE_CMDLINE | 1 << FEATURE_EVENT_DESC
     | 1 << FEATURE_SAMPLE_TIME),
};

enum
{
  RECORD_ATTR = 64,
  RECORD_BUILD_ID = 67,
  RECORD_THREAD_MAP = 73,
  RECORD_EVENT_UPDATE = 78,
  RECORD_FEATURE = 80,
  UPDATE_NAME = 2,
};

static void
take_string (struct cursor *cursor, char *text, size_t room)
{
  take_text (cursor, take32 (cursor), text, room);
}

/* Keep what followed "--" in perf's own command line.  */
static void
take_command (struct perf_header *header, struct cursor *cursor)
{
  char word[sizeof header->command];
  bool found = false;
  for (uint32_t n = take32 (cursor); n > 0 && !cursor->overrun; n--)
    {
      take_string (cursor, word, sizeof word);
      size_t used = strlen (header->command);
      if (found && used + 1 + strlen (word) >= sizeof header->command)
	break;
      if (found)
	stpcpy (stpcpy (header->command + used, used == 0 ? "" : " "), word);
      found |= strcmp (word, "--") == 0;
    }
}

static void
take_event_names (struct perf_events *events, struct cursor *cursor)
{
  uint32_t count = take32 (cursor);
  uint32_t attr_size = take32 (cursor);
  for (uint32_t i = 0; i < count && i < events->count; i++)
    {
      take (cursor, attr_size, 1);
      uint32_t n_ids = take32 (cursor);
      struct cursor name = take_part (cursor, take32 (cursor));
      take (cursor, n_ids, 8);
      perf_events_rename (events, (int) i, &name);
    }
}

/* Take the text up to the next END, and that.  */
static struct cursor
take_until (struct cursor *cursor, char end)
{
  const unsigned char *found = memchr (cursor->next, end, cursor->left);
  struct cursor text = take_part (
      cursor, found != NULL ? (size_t) (found - cursor->next) : cursor->left);
  take (cursor, found != NULL, 1);
  return text;
}

/* simpleperf has keys and values, each with a null.  One value has a line
   NAME,TYPE,CONFIG for each event.  */
static void
take_simpleperf_names (struct perf_events *events, struct cursor *cursor)
{
  static const char wanted[] = "event_type_info";
  while (cursor->left != 0)
    {
      struct cursor key = take_until (cursor, '\0');
      struct cursor value = take_until (cursor, '\0');
      if (key.left != strlen (wanted)
	  || memcmp (key.next, wanted, key.left) != 0)
	continue;
      for (int i = 0; value.left != 0; i++)
	{
	  struct cursor line = take_until (&value, '\n');
	  struct cursor name = take_until (&line, ',');
	  perf_events_rename (events, i, &name);
	}
    }
}

static void
take_feature (struct perf_header *header, uint64_t feature,
	      struct cursor *cursor)
{
  switch (feature)
    {
    case FEATURE_BUILD_ID:
      while (cursor->left != 0)
	perf_build_ids_take (&header->build_ids, cursor);
      break;
    case FEATURE_HOSTNAME:
      take_string (cursor, header->hostname, sizeof header->hostname);
      break;
    case FEATURE_OSRELEASE:
      take_string (cursor, header->release, sizeof header->release);
      break;
    case FEATURE_ARCH:
      take_string (cursor, header->arch, sizeof header->arch);
      break;
    case FEATURE_CMDLINE:
      take_command (header, cursor);
      break;
    case FEATURE_EVENT_DESC:
      take_event_names (&header->events, cursor);
      break;
    case FEATURE_SIMPLEPERF_INFO:
      take_simpleperf_names (&header->events, cursor);
      break;
    case FEATURE_SAMPLE_TIME:
      header->first_sample_time = take64 (cursor);
      header->last_sample_time = take64 (cursor);
      break;
    default:
      break;
    }
}

/* Take an offset and a size from TABLE, and read that part of INPUT into
   SECTION.  Returns the memory to free, or NULL on failure.  */
static void *
take_section (struct input *input, struct cursor *table,
	      struct cursor *section)
{
  uint64_t offset = take64 (table);
  uint64_t size = take64 (table);
  if (table->overrun || size > MAX_SECTION_SIZE)
    return NULL;
  unsigned char *data = input_section (input, offset, size);
  *section
      = (struct cursor){ .next = data, .left = size, .swap = table->swap };
  return data;
}

/* The table after the records has a section for each bit set in FEATURES.
   Returns false if any of them is missing.  */
static bool
read_features (struct perf_header *header, struct input *input,
	       const uint64_t *features)
{
  bool whole = true;
  uint64_t position = header->data_end;
  for (unsigned int bit = 0; bit < 64 * FEATURE_WORDS; bit++)
    if ((features[bit / 64] >> bit % 64) & 1)
      {
	unsigned char *entry = input_section (input, position, 16);
	if (entry == NULL)
	  return false;
	position += 16;

	uint64_t offset = load64 (entry, header->swap);
	uint64_t size = load64 (entry + 8, header->swap);
	if (offset > input->size || size > input->size - offset)
	  whole = false;
	else if (bit < 32 ? (FEATURES_USED >> bit) & 1
			  : bit == FEATURE_SIMPLEPERF_INFO)
	  {
	    struct cursor table = { entry, 16, header->swap, false };
	    struct cursor section;
	    void *data = take_section (input, &table, &section);
	    if (data != NULL)
	      take_feature (header, bit, &section);
	    whole &= data != NULL;
	    free (data);
	  }
	free (entry);
      }
  return whole;
}

static bool
add_event (struct perf_header *header, struct input *input, uint64_t offset,
	   const struct cursor *attr, struct cursor *ids)
{
  return (perf_events_add (&header->events, attr, ids)
	  || input_fail (input, offset, _("there are too many events")));
}

/* Each entry is an attribute and then the section of its IDs.  */
static bool
read_events (struct perf_header *header, struct input *input,
	     struct cursor *fields)
{
  uint64_t entry_size = take64 (fields);
  struct cursor entries;
  void *data = take_section (input, fields, &entries);
  bool ok = data != NULL && entry_size >= 64 + 16 && entries.left != 0;
  while (ok && entries.left != 0)
    {
      struct cursor attr = take_part (&entries, entry_size - 16);
      struct cursor ids;
      void *id_data = take_section (input, &entries, &ids);
      ok = id_data != NULL && add_event (header, input, 16, &attr, &ids);
      free (id_data);
    }
  free (data);
  return ok
	 || input_fail (input, 16, _("the list of events is cut or damaged"));
}

static bool
read_file_header (struct perf_header *header, struct input *input)
{
  unsigned char bytes[FILE_HEADER_SIZE];
  if (input_peek (input, sizeof bytes) == NULL)
    return input_fail (input, input->available, _("the header is cut short"));
  memcpy (bytes, input->next, sizeof bytes);
  struct cursor fields = { bytes, sizeof bytes, header->swap, false };
  take (&fields, PIPE_HEADER_SIZE, 1);
  if (!read_events (header, input, &fields))
    return false;

  header->data_offset = take64 (&fields);
  uint64_t data_size = take64 (&fields);
  header->data_end = header->data_offset + data_size;
  take (&fields, 2, 8);
  uint64_t features[FEATURE_WORDS];
  for (size_t i = 0; i < FEATURE_WORDS; i++)
    features[i] = take64 (&fields);
  /* A big-endian 32-bit writer has the halves of each word the other way
     round.  Every writer gives the architecture.  */
  if ((features[0] >> FEATURE_ARCH & 1) == 0
      && (features[0] >> 32 >> FEATURE_ARCH & 1) != 0)
    for (size_t i = 0; i < FEATURE_WORDS; i++)
      features[i] = features[i] << 32 | features[i] >> 32;

  header->has_parts = features[0] >> FEATURE_DIR_FORMAT & 1;
  if (header->data_offset < sizeof bytes
      || header->data_end < header->data_offset
      || !input_skip (input, header->data_offset))
    return input_fail (input, 40, _("the place of the data is impossible"));

  /* perf fills in the size last.  */
  header->unfinished = data_size == 0;
  if (header->unfinished)
    header->data_end = UINT64_MAX;
  else
    header->features_lost = !read_features (header, input, features);
  return true;
}

bool
perf_header_read (struct perf_header *header, struct input *input)
{
  const unsigned char *start = input_peek (input, PIPE_HEADER_SIZE);
  if (start == NULL)
    return input_fail (input, input->available, _("the header is cut short"));
  header->swap = (start[0] == 'P') != (BYTE_ORDER == LITTLE_ENDIAN);
  uint64_t size = load64 (start + 8, header->swap);
  if (size == PIPE_HEADER_SIZE)
    {
      header->pipe_form = true;
      header->data_offset = size;
      header->data_end = UINT64_MAX;
      return input_skip (input, size);
    }
  if (size < FILE_HEADER_SIZE)
    return input_fail (input, 8, _("the header has an impossible size"));

  /* The build IDs come last, but are needed first.  */
  return ((input->regular || input_spool (input))
	  && read_file_header (header, input));
}

static void
take_attr (struct perf_header *header, struct perf_stream *stream,
	   struct cursor *cursor)
{
  uint32_t size
      = cursor->left < 8 ? 0 : load32 (cursor->next + 4, cursor->swap);
  struct cursor attr = take_part (cursor, size == 0 ? 64 : size);
  if (cursor->overrun)
    input_fail (stream->input, stream->offset,
		_("an event's attributes are damaged"));
  else
    add_event (header, stream->input, stream->offset, &attr, cursor);
}

static void
add_kernel_module (struct perf_header *header, struct kernel_module module)
{
  struct kernel_modules *modules = &header->kernel_modules;
  if (modules->count == MAX_KERNEL_MODULES)
    return;
  const struct perf_build_id *id
      = perf_build_ids_find (&header->build_ids, module.name);
  if (module.build_id_len == 0 && id != NULL)
    {
      memcpy (module.build_id, id->bits, sizeof module.build_id);
      module.build_id_len = id->length;
    }
  module.name = xstrdup (module.name);
  modules->list
      = xrealloc (modules->list, (modules->count + 1) * sizeof module);
  modules->list[modules->count++] = module;
}

/* The mappings of no process are the kernel's and its modules'.  The kernel's
   is named after a symbol, and has that symbol's address in place of an
   offset.  */
static void
take_kernel_mapping (struct perf_header *header, uint32_t type, int misc,
		     struct cursor *cursor)
{
  static const char prefix[] = "[kernel.kallsyms]";
  char name[PATH_MAX];
  struct kernel_module module = { .name = name };
  pid_t pid = take32 (cursor);
  take32 (cursor);
  module.start = take64 (cursor);
  module.end = module.start + take64 (cursor);
  uint64_t address = take64 (cursor);
  const unsigned char *id = take (cursor, type == RECORD_MMAP2 ? 4 : 0, 8);
  take_text (cursor, cursor->left, name, sizeof name);
  if (cursor->overrun)
    return;

  if (startswith (name, prefix) && header->kernel_anchor[0] == '\0')
    {
      snprintf (header->kernel_anchor, sizeof header->kernel_anchor, "%.64s",
		name + sizeof prefix - 1);
      header->kernel_anchor_address = address;
    }
  else if (pid == -1 && (misc & MISC_MODE) == MISC_KERNEL
	   && !startswith (name, "[kernel")
	   && (name[0] == '/' || name[0] == '['))
    {
      if (type == RECORD_MMAP2 && (misc & MISC_MMAP_BUILD_ID))
	{
	  memcpy (module.build_id, id + 4, sizeof module.build_id);
	  module.build_id_len = MIN (id[0], sizeof module.build_id);
	}
      add_kernel_module (header, module);
    }
}

void
perf_header_record (struct perf_header *header, struct perf_stream *stream)
{
  struct cursor whole = { stream->record, stream->size, stream->swap, false };
  struct cursor body = perf_stream_body (stream);
  switch (stream->type)
    {
    case RECORD_MMAP:
    case RECORD_MMAP2:
      take_kernel_mapping (header, stream->type,
			   load16 (stream->record + 4, stream->swap), &body);
      break;
    case RECORD_ATTR:
      take_attr (header, stream, &body);
      break;
    case RECORD_BUILD_ID:
      perf_build_ids_take (&header->build_ids, &whole);
      break;
    case RECORD_THREAD_MAP:
      header->target = take64 (&body) == 1 ? (pid_t) take64 (&body) : 0;
      break;
    case RECORD_FEATURE:
      take_feature (header, take64 (&body), &body);
      break;
    case RECORD_EVENT_UPDATE:
      if (take64 (&body) == UPDATE_NAME)
	perf_events_rename (&header->events,
			    perf_events_find (&header->events, take64 (&body)),
			    &body);
      break;
    default:
      break;
    }
}

void
perf_header_free (struct perf_header *header)
{
  for (size_t i = 0; i < header->kernel_modules.count; i++)
    free (header->kernel_modules.list[i].name);
  free (header->kernel_modules.list);
  perf_events_free (&header->events);
  perf_build_ids_free (&header->build_ids);
}
