/* The way into a profile for a pprof file, ours or another profiler's.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <system.h>
#include "../common/array.h"
#include "code.h"
#include "contents.h"
#include "saved.h"

#define DETECTED_BYTES 4096
#define MAX_TYPES 64
#define MAX_ADVICE 256 /* Lines.  */
/* A byte can stand for a location, and that for any number of frames.  */
#define MAX_DEPTH ((size_t) 1 << 20)
#define MAX_FRAMES ((size_t) 1 << 28)
#define MAX_FRAMES_PER_BYTE 64

struct value_type
{
  const char *name, *unit;
};

struct reading
{
  struct wire wire;
  struct code code;
  struct profile *profile;
  bool ours; /* It has our own fields.  */
  uint64_t resolution;

  struct value_type types[MAX_TYPES];
  size_t n_types;
  /* The types to take them from.  The first may be N_TYPES, for none.  */
  size_t samples, events;

  struct intern pids; /* The processes of a file that is not ours.  */
  struct ids frames;
  size_t frames_left;
  struct profile_sum total;
};

struct labels
{
  pid_t pid, tid;
  const char *comm;
  bool inferred;
  enum thread_state state;
};

bool
saved_detect (struct input *input)
{
  if (is_gzip (input))
    return true;
  input_peek (input, DETECTED_BYTES);
  return (input->available != 0
	  && wire_plausible (
	      (struct bytes){ input->next, input->next + input->available }));
}

static void
read_types (struct reading *r)
{
  struct wire *wire = &r->wire;
  struct bytes rest = wire->whole, message;
  while (wire_next (wire, &rest, PROFILE_SAMPLE_TYPE, &message)
	 && (r->n_types < MAX_TYPES
	     || wire_fail (wire, _("there are too many types of values"))))
    {
      struct numbers n = wire_numbers (wire, message);
      r->types[r->n_types++]
	  = (struct value_type){ wire_string (wire, n.at[VALUE_TYPE_TYPE]),
				 wire_string (wire, n.at[VALUE_TYPE_UNIT]) };
    }
  if (r->n_types == 0)
    wire_fail (wire, _("its values have no type"));
}

/* Return the type that has NAME for its name or number, or N_TYPES.  */
static size_t
find_type (const struct reading *r, const char *name)
{
  char *end;
  unsigned long number = strtoul (name, &end, 10);
  size_t i = 0;
  while (i < r->n_types && strcmp (r->types[i].name, name) != 0
	 && (*end != '\0' || number != i + 1))
    i++;
  return i;
}

/* Choose the type called NAME, or else the last, as pprof does.  */
static void
choose_types (struct reading *r, const char *name)
{
  size_t last = r->n_types - 1;
  r->events = MIN (find_type (r, name), last);
  if (r->events < last && strcmp (r->types[r->events].name, "samples") == 0)
    {
      r->profile->weight = WEIGHT_SAMPLES;
      r->events++;
    }

  /* Go's runtime has a count before each amount.  */
  r->samples = find_type (r, "samples");
  for (size_t i = 0; r->samples == r->n_types && i <= MIN (r->events, 1U); i++)
    if (strcmp (r->types[r->events - i].unit, "count") == 0)
      r->samples = r->events - i;

  const struct value_type *type = &r->types[r->events];
  bool nanoseconds = strcmp (type->unit, "nanoseconds") == 0;
  r->profile->event = (struct profile_event){
    .name = type->name,
    .unit = type->unit,
    .nanoseconds = nanoseconds,
    .timelike = ((nanoseconds && strcmp (type->name, "cpu") == 0)
		 || strstr (type->name, "cycles") != NULL
		 || strcmp (type->name, "samples") == 0),
  };
}

static void
read_own_heading (struct reading *r, struct bytes message)
{
  struct wire *wire = &r->wire;
  struct profile *profile = r->profile;
  struct numbers n = wire_numbers (wire, message);
  profile->event.name = wire_string (wire, n.at[HEADING_EVENT]);
  profile->event.timelike = n.at[HEADING_TIMELIKE];
  profile->event.wall = n.at[HEADING_WALL];
  if (profile->event.wall || n.at[HEADING_BY_EVENTS])
    profile->weight = WEIGHT_EVENTS;
  profile->event.period = n.at[HEADING_PERIOD];
  profile->event.frequency = n.at[HEADING_FREQUENCY];
  profile->inlines = n.at[HEADING_INLINES];
  profile->lost = n.at[HEADING_LOST];
  r->resolution = n.at[HEADING_RESOLUTION];
  /* Merge no samples that were apart.  */
  profile->resolution = r->resolution != 0;

  struct list advice = { .message = wire->whole, .field = PROFILE_ADVICE };
  uint64_t line;
  for (int i = 0; i < MAX_ADVICE && wire_element (wire, &advice, &line); i++)
    draft_advise (wire->draft, wire_string (wire, line));
}

static void
read_heading (struct reading *r, const char *event)
{
  struct wire *wire = &r->wire;
  struct profile *profile = r->profile;
  struct numbers n = wire_numbers (wire, wire->whole);
  choose_types (
      r, event ?: wire_string (wire, n.at[PROFILE_DEFAULT_SAMPLE_TYPE]));
  if (profile->event.timelike)
    profile->event.period = n.at[PROFILE_PERIOD];
  profile->date = MAX ((int64_t) n.at[PROFILE_TIME_NANOS], (int64_t) 0);
  profile->duration
      = MAX ((int64_t) n.at[PROFILE_DURATION_NANOS], (int64_t) 0);

  struct list comments = { .message = wire->whole, .field = PROFILE_COMMENT };
  uint64_t comment = 0;
  wire_element (wire, &comments, &comment);
  profile->title = wire_string (wire, comment);

  struct bytes rest = wire->whole, message;
  r->ours = wire_next (wire, &rest, PROFILE_HEADING, &message);
  if (r->ours)
    read_own_heading (r, message);
}

static void
read_processes (struct reading *r)
{
  struct wire *wire = &r->wire;
  struct profile *profile = r->profile;
  struct bytes rest = wire->whole, message;
  while (wire_next (wire, &rest, PROFILE_PROCESS, &message)
	 && wire_has_room (wire, profile->n_processes))
    {
      struct numbers n = wire_numbers (wire, message);
      if (n.at[PROCESS_PARENT] > profile->n_processes
	  || n.at[PROCESS_START] > n.at[PROCESS_END])
	wire_fail (wire, _("a process makes no sense"));
      APPENDED (profile->processes, profile->n_processes)
	  = (struct profile_process){
	      .pid = (pid_t) n.at[PROCESS_PID],
	      .parent = n.at[PROCESS_PARENT] - 1,
	      .name = wire_string (wire, n.at[PROCESS_NAME]),
	      .command = wire_string (wire, n.at[PROCESS_COMMAND]),
	      .start = n.at[PROCESS_START],
	      .end = n.at[PROCESS_END],
	      .lifetime = n.at[PROCESS_LIFETIME],
	    };
    }
}

static struct labels
read_labels (struct reading *r, struct bytes sample)
{
  struct wire *wire = &r->wire;
  struct labels labels = { 0 };
  struct bytes message;
  while (wire_next (wire, &sample, SAMPLE_LABEL, &message))
    {
      struct numbers n = wire_numbers (wire, message);
      const char *key = wire_string (wire, n.at[LABEL_KEY]);
      const char *text = wire_string (wire, n.at[LABEL_STR]);
      if (strcmp (key, "pid") == 0)
	labels.pid = (pid_t) n.at[LABEL_NUM];
      else if (strcmp (key, "tid") == 0)
	labels.tid = (pid_t) n.at[LABEL_NUM];
      else if (strcmp (key, "comm") == 0 && text[0] != '\0')
	labels.comm = text;
      else if (strcmp (key, "inferred") == 0)
	labels.inferred = true;
      else if (strcmp (key, "state") == 0 && r->profile->event.wall)
	for (int state = 0; state < N_THREAD_STATES; state++)
	  if (strcmp (text, state_name (state)) == 0)
	    labels.state = state;
    }
  if (labels.comm == NULL)
    labels.comm = draft_text (wire->draft, r->code.program[0] != '\0'
					       ? xbasename (r->code.program)
					       : "[unknown]");
  return labels;
}

/* Return the process for LABELS in a file that has no table of them.  */
static uint32_t
labelled_process (struct reading *r, const struct labels *labels)
{
  struct profile *profile = r->profile;
  bool added;
  uint32_t index = intern (&r->pids, &labels->pid, sizeof labels->pid, &added);
  if (added)
    APPENDED (profile->processes, profile->n_processes)
	= (struct profile_process){ .pid = labels->pid,
				    .parent = NO_INDEX,
				    .end = profile->duration };
  struct profile_process *process = &profile->processes[index];
  if (added || labels->tid == labels->pid)
    process->name = process->command = labels->comm;
  return index;
}

/* Put the frames of SAMPLE into FRAMES.  */
static void
read_stack (struct reading *r, struct bytes sample, enum thread_state state)
{
  struct list ids = { .message = sample, .field = SAMPLE_LOCATION_ID };
  uint64_t id;
  /* That one is there for other readers.  */
  if (state != THREAD_RUNNING)
    wire_element (&r->wire, &ids, &id);

  r->frames.count = 0;
  const struct profile_location *location;
  while (wire_element (&r->wire, &ids, &id)
	 && (location = code_location (&r->code, id)) != NULL)
    {
      size_t count = location->frame_count;
      if (count > r->frames_left || r->frames.count + count > MAX_DEPTH)
	{
	  wire_fail (&r->wire,
		     _("the stacks have more frames than the limit"));
	  return;
	}
      r->frames_left -= count;
      for (size_t i = 0; i < count; i++)
	ids_push (&r->frames, location->first_frame + i);
    }
}

static struct profile_sum
read_values (struct reading *r, struct bytes sample)
{
  struct wire *wire = &r->wire;
  struct list values = { .message = sample, .field = SAMPLE_VALUE };
  struct profile_sum sum = { 0 };
  size_t count = 0;
  for (uint64_t value; wire_element (wire, &values, &value); count++)
    {
      sum.samples = count == r->samples ? value : sum.samples;
      sum.events = count == r->events ? value : sum.events;
    }
  sum.samples = sum.samples ?: 1;

  if (count != r->n_types)
    wire_fail (wire, _("a sample has not one value for each type"));
  else if ((sum.samples | sum.events) > INT64_MAX)
    wire_fail (wire, _("it has negative values, as a difference does; give "
		       "the two profiles to --diff"));
  r->total.samples += sum.samples;
  r->total.events += sum.events;
  if ((r->total.samples | r->total.events) > INT64_MAX)
    wire_fail (wire, _("its values add up to more than 2^63"));
  return sum;
}

/* Add the samples of ENTRY from the message SAMPLE.  They must make SUM.  */
static void
read_times (struct reading *r, struct bytes sample, uint32_t entry,
	    struct profile_sum sum)
{
  struct wire *wire = &r->wire;
  struct list times = { .message = sample, .field = SAMPLE_TIMES };
  uint64_t time = 0, step, samples, events;
  while (wire_element (wire, &times, &step)
	 && wire_element (wire, &times, &samples)
	 && wire_element (wire, &times, &events) && samples != 0
	 && samples <= MIN (sum.samples, (uint64_t) UINT32_MAX)
	 && events <= sum.events)
    {
      time += step;
      sum.samples -= samples;
      sum.events -= events;
      draft_sample (wire->draft,
		    (struct profile_sample){ time, events, samples, entry });
    }
  if (sum.samples != 0 || sum.events != 0)
    wire_fail (wire, _("the times of a sample do not fit its values"));
}

static void
read_sample (struct reading *r, struct bytes sample)
{
  struct wire *wire = &r->wire;
  struct profile *profile = r->profile;
  struct numbers n = wire_numbers (wire, sample);
  struct profile_sum sum = read_values (r, sample);
  struct labels labels = read_labels (r, sample);
  read_stack (r, sample, labels.state);
  if (r->ours && n.OWN (SAMPLE_PROCESS) - 1 >= profile->n_processes)
    wire_fail (wire, _("a process is missing"));
  if (!wire_has_room (wire, profile->n_entries) || wire->problem != NULL
      || sum.events == 0)
    return;

  size_t depth = r->frames.count;
  uint32_t process
      = (r->ours ? n.OWN (SAMPLE_PROCESS) - 1 : labelled_process (r, &labels));
  const struct profile_frame *root
      = depth != 0 ? &profile->frames[r->frames.at[depth - 1]] : NULL;
  struct draft_stack stack = {
    .thread = draft_thread (wire->draft, process, labels.tid, labels.comm),
    .state = labels.state,
    .frames = r->frames.at,
    .depth = depth,
    .inferred
    = MIN (n.OWN (SAMPLE_INFERRED) ?: labels.inferred, (uint64_t) depth),
    .incomplete
    = root != NULL && profile->functions[root->function].kind == FUNCTION_STOP,
  };
  draft_entries (wire->draft, &stack, 1);
  uint32_t entry = stack.entry;
  if (r->resolution != 0)
    read_times (r, sample, entry, sum);
  else
    {
      profile->entries[entry].sum.samples += sum.samples;
      profile->entries[entry].sum.events += sum.events;
    }
}

static void
read_profile (struct reading *r, const char *event)
{
  struct wire *wire = &r->wire;
  read_heading (r, event);
  if (r->ours)
    read_processes (r);
  code_read (&r->code, wire);
  struct bytes rest = wire->whole, sample;
  while (wire_next (wire, &rest, PROFILE_SAMPLE, &sample))
    read_sample (r, sample);
  r->profile->resolution = MAX (r->profile->resolution, r->resolution);
}

/* Return whether EVENT is one that R has, or say which there are.  */
static bool
check_event (const struct reading *r, const struct input *input,
	     const char *event)
{
  if (event == NULL || find_type (r, event) < r->n_types
      || strcmp (event, r->profile->event.name) == 0)
    return true;
  error (0, 0, _("%s has no values called '%s', but these:"), input->name,
	 event);
  for (size_t i = 0; i < r->n_types; i++)
    fprintf (stderr, "  %zu. %s (%s)\n", i + 1, r->types[i].name,
	     r->types[i].unit);
  return false;
}

struct profile *
saved_read (struct input *input, const char *event)
{
  size_t size;
  unsigned char *data = read_contents (input, &size);
  if (data == NULL)
    return NULL;

  struct draft *draft = draft_new ();
  struct reading r = {
    .wire = { .whole = { data, data + size }, .draft = draft },
    .profile = &draft->profile,
    .frames_left
    = (MIN (size, MAX_FRAMES / MAX_FRAMES_PER_BYTE) * MAX_FRAMES_PER_BYTE),
  };
  wire_read_strings (&r.wire);
  read_types (&r);
  if (r.wire.problem == NULL)
    read_profile (&r, event);
  if (r.wire.problem != NULL && !input->quiet)
    error (0, 0,
	   wire_plausible (r.wire.whole)
	       ? _("%s: cannot use the pprof file: %s")
	       : _("%s: of compressed files only pprof's are read, and this "
		   "is none: %s"),
	   input->name, r.wire.problem);
  bool ok = r.wire.problem == NULL && check_event (&r, input, event);
  if (ok && r.profile->title[0] == '\0' && !r.ours)
    r.profile->title = draft_text (
	draft, r.code.program[0] != '\0' ? r.code.program : input->name);

  code_free (&r.code);
  intern_clear (&r.pids);
  free (r.frames.at);
  free (r.wire.strings);
  free (data);
  if (ok)
    return draft_finish (draft, (struct span){ 0, r.profile->duration });
  profile_free (r.profile);
  return NULL;
}
