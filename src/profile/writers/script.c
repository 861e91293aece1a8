/* One paragraph for each sample, as "perf script" prints it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include "../names/names.h"
#include "writers.h"

struct script
{
  struct writer writer;
  FILE *out;
  struct names names;
  struct ids locations;
};

/* Like "%*" PRIx64, which would take most of this format's time.  */
static void
put_hex (FILE *out, uint64_t value, size_t width)
{
  char digits[16];
  size_t length = 0;
  memset (digits, ' ', sizeof digits);
  do
    digits[sizeof digits - ++length] = "0123456789abcdef"[value & 15];
  while ((value >>= 4) != 0);
  length = length > width ? length : width;
  fwrite_unlocked (digits + sizeof digits - length, 1, length, out);
}

static void
write_heading (FILE *out, struct names *names, const struct stack *stack)
{
  const struct event *event = stack->event;

  /* Readers would take the line for a comment, or for a frame.  */
  const char *comm
      = names_text (names, names_add_text (names, thread_name (stack)));
  if (comm[0] == '#' || comm[0] == ' ')
    fprintf (out, "\\x%02x", *comm++);

  fprintf (out, "%s %5d ", comm, (int) event->tid);
  if (event->cpu >= 0)
    fprintf (out, "[%03d] ", event->cpu);
  fprintf (
      out, "%5" PRIu64 ".%06" PRIu64 ": %10" PRIu64 " %s: \n",
      event->time / 1000000000, event->time % 1000000000 / 1000,
      event->sample.period,
      names_text (names, names_add_text (names, event->sample.counter->name)));
}

/* Write CALL, which is at LOCATION, with BEYOND added to its address.  */
static void
write_call (FILE *out, const struct names *names,
	    const struct location *location, const struct call *call,
	    unsigned int beyond, pid_t pid)
{
  const struct function *function = names_function (names, call->function);
  putc_unlocked ('\t', out);
  put_hex (out, location->address + beyond, 16);
  putc_unlocked (' ', out);
  if (call->symbol == 0)
    fputs_unlocked ("[unknown]", out);
  else
    {
      fputs_unlocked (names_text (names, function->name), out);
      fputs_unlocked ("+0x", out);
      put_hex (out, location->offset + beyond, 0);
    }

  fputs_unlocked (" (", out);
  if (function->kind == FUNCTION_INLINED)
    fputs_unlocked ("inlined", out);
  else if (function->kind == FUNCTION_JIT)
    fprintf (out, "/tmp/perf-%d.map", (int) pid);
  else
    fputs_unlocked (names_text (names, function->file), out);
  fputs_unlocked (")\n", out);
}

/* perf shows the return addresses of a chain that came unwound, but an
   address within the call for those that it unwinds itself.  */
static bool
shows_return_address (const struct stack *stack, size_t frame)
{
  const struct sample *sample = &stack->event->sample;
  if (frame < sample->kernel_depth)
    return frame > 0;
  return (sample->user.stack_size == 0
	  && !stack->details[frame - sample->kernel_depth].activation);
}

static void
take_stack (struct writer *writer, const struct stack *stack)
{
  struct script *script = (struct script *) writer;
  struct names *names = &script->names;
  FILE *out = script->out;

  write_heading (out, names, stack);
  script->locations.count = 0;
  names_locations (names, stack, &script->locations);
  for (size_t i = 0; i < script->locations.count; i++)
    {
      const struct location *location
	  = names_location (names, script->locations.at[i]);
      for (size_t j = 0; j < location->call_count; j++)
	write_call (out, names, location, &names_calls (names, location)[j],
		    shows_return_address (stack, i), stack->event->pid);
    }
  putc_unlocked ('\n', out);
}

static void
finish (struct writer *writer)
{
  struct script *script = (struct script *) writer;
  names_end (&script->names);
  free (script->locations.at);
  free (script);
}

struct writer *
script_writer_new (const struct writer_setup *setup)
{
  struct script *script = xmalloc (sizeof *script);
  *script = (struct script){
    .writer = { .stack = take_stack, .finish = finish },
    .out = setup->out,
  };
  names_init (&script->names, setup, KEEP_NOTHING);
  script->names.second = setup->gathering;
  return &script->writer;
}
