/* Give made-up stacks to one of eu-stacktrace's writers.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: write-stacks FORMAT TITLE < STACKS

   Each line is "PID TID SAMPLES END COMM;ROOT;...;LEAF", where END is a stop
   reason with '-' for ' ', or "inferred".  In a name, %NN is a byte.  The
   functions reach the writer as those of a JIT compiler.  The samples are of a
   clock, or if SAMPLES is followed by "*PERIOD", of faults.  */

#include <config.h>

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "../../src/profile/common/intern.h"
#include "../../src/profile/jit/jit.h"
#include "../../src/profile/model/gather.h"
#include "../../src/profile/writers/formats.h"

#define MAX_DEPTH 2048
#define FUNCTION_SIZE 0x100
#define PERIOD 1000000

static FILE *jit_map;
static struct intern functions;

int __wrap_jit_file_open (pid_t pid, bool running);

/* This takes the place of the real one.  */
int
__wrap_jit_file_open (pid_t pid __attribute__ ((unused)),
		      bool running __attribute__ ((unused)))
{
  return dup (fileno (jit_map));
}

static char *
unescape (char *name)
{
  char *out = name;
  for (const char *in = name; *in != '\0'; in++)
    if (*in == '%')
      {
	*out++ = (char) strtol ((char[]){ in[1], in[2], '\0' }, NULL, 16);
	in += 2;
      }
    else
      *out++ = *in;
  *out = '\0';
  return name;
}

static Dwarf_Addr
address_of (const char *name)
{
  bool added;
  unsigned int start
      = (intern (&functions, name, strlen (name), &added) + 1) * FUNCTION_SIZE;
  if (added)
    {
      fprintf (jit_map, "%x %x %s\n", start, FUNCTION_SIZE, name);
      fflush (jit_map);
    }
  return start + 0x10;
}

static Dwfl_Stop_Reason
stop_reason (char *end)
{
  for (char *dash; (dash = strchr (end, '-')) != NULL;)
    *dash = ' ';
  Dwfl_Stop_Reason reason = DWFL_STOP_TOO_DEEP;
  while (reason > DWFL_STOP_COMPLETE
	 && strcmp (dwfl_stop_reason_str (reason), end) != 0)
    reason--;
  return reason;
}

static void
feed (struct writer *writer, struct event *event, char *line)
{
  static Dwarf_Addr pcs[MAX_DEPTH];
  static Dwfl_Frame_Detail details[MAX_DEPTH] = { { .activation = true } };

  event->pid = event->sample.user.pid = (pid_t) strtol (line, &line, 10);
  event->tid = (pid_t) strtol (line, &line, 10);
  long samples = strtol (line, &line, 10);
  if (*line == '*')
    {
      static const struct counter faults = { .name = "faults" };
      event->sample.counter = &faults;
      event->sample.period = strtol (line + 1, &line, 10);
    }
  line++;
  char *end = strsep (&line, " ");
  struct stack stack = {
    .event = event,
    .comm = unescape (strsep (&line, ";\n")),
    .details = details,
    .stop = stop_reason (end),
    .inferred = strcmp (end, "inferred") == 0,
  };
  stack.process_comm = event->pid == event->tid ? stack.comm : "server";
  while (line != NULL && *line != '\0' && stack.depth < MAX_DEPTH)
    pcs[MAX_DEPTH - ++stack.depth]
	= address_of (unescape (strsep (&line, ";\n")));
  stack.pcs = pcs + MAX_DEPTH - stack.depth;

  for (; samples > 0; samples--)
    {
      event->time += PERIOD;
      writer->stack (writer, &stack);
    }
}

int
main (int argc, char **argv)
{
  assert (argc == 3);
  jit_map = fopen ("jit-map", "w+");
  static struct gaps gaps;
  static struct jit jit;
  struct writer_setup setup = { .out = stdout,
				.gaps = &gaps,
				.jit = &jit,
				.title = unescape (argv[2]),
				.this_machine = true };
  jit_init (&jit, &setup, NULL, (struct jit_places){ 0 });
  const struct format *format = format_named (argv[1]);
  assert (format != NULL && jit_map != NULL);
  struct writer *writer
      = (format->write != NULL ? gather_new (&setup, format->detail)
			       : format->new_writer (&setup));

  struct counter counter = { .name = "cpu-clock",
			     .nanoseconds = true,
			     .timelike = true,
			     .period = PERIOD };
  struct event event = {
    .type = EVENT_SAMPLE,
    .cpu = -1,
    .sample = { .counter = &counter, .period = PERIOD },
  };
  char *line = NULL;
  size_t size = 0;
  while (getline (&line, &size, stdin) > 0)
    feed (writer, &event, line);
  if (format->write != NULL)
    {
      struct span whole = { event.time != 0 ? PERIOD : 0, event.time };
      struct profile *profile = gather_take (writer, whole, ALL_TIME);
      format->write (stdout, profile, NULL);
      profile_free (profile);
    }
  writer->finish (writer);

  free (line);
  jit_end (&jit);
  intern_clear (&functions);
  fclose (jit_map);
  return 0;
}
