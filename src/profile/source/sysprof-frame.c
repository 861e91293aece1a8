/* Decoding the frames of a Sysprof stream.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <ctype.h>
#include <stdlib.h>
#include <system.h>
#include "../common/sysprof-format.h"
#include "sysprof-frame.h"

/* The stream does not say what it sampled on, or how often.  */
static const struct counter counter = { .name = "samples", .timelike = true };

/* Nor does it give the register mask, so go by the number of registers.  */
static const struct register_set
{
  uint64_t mask;
  GElf_Half machine;
  unsigned int pc_index;
} register_sets[] = {
  { 0xff01ff, EM_X86_64, 8 },
  { 0xff03ff, EM_X86_64, 8 }, /* With the flags.  */
  { 0xff0fff, EM_X86_64, 8 }, /* perf's choice.  */
  { 0x1ff, EM_386, 8 },
  { UINT64_C (0x1ffffffff), EM_AARCH64, 32 },
};

static void
start_sample (struct event *event)
{
  event->type = EVENT_SAMPLE;
  event->sample.counter = &counter;
  event->sample.period = 1;
  event->sample.endless = true;
}

static void
decode_stack (struct cursor *cursor, struct scratch *scratch,
	      struct event *event)
{
  struct sample *sample = &event->sample;
  uint64_t size = take64 (cursor);
  event->tid = (pid_t) take32 (cursor);
  take32 (cursor);
  sample->user = (Dwfl_Perf_Sample){ .size = sizeof sample->user,
				     .pid = event->pid,
				     .tid = event->tid,
				     .stack = take (cursor, size, 1),
				     .stack_size = size };
  uint32_t count = take32 (cursor);
  sample->user.abi = take32 (cursor);
  if (cursor->overrun || cursor->left / 8 != count)
    return;

  start_sample (event);
  for (size_t i = 0; i < sizeof register_sets / sizeof register_sets[0]; i++)
    {
      const struct register_set *set = &register_sets[i];
      if ((uint32_t) __builtin_popcountll (set->mask) == count
	  && sample->user.abi != 0)
	{
	  take_registers (cursor, set->mask, scratch, sample);
	  sample->user.machine = set->machine;
	  sample->user_chain = &scratch->regs[set->pc_index];
	  sample->user_depth = 1;
	  break;
	}
    }
  sample->address_only = true;
}

static void
decode_chain (struct cursor *cursor, struct scratch *scratch,
	      struct event *event)
{
  const unsigned char *count = take (cursor, 2, 2);
  event->tid = (pid_t) take32 (cursor);
  if (count != NULL)
    take_chain (cursor, load16 (count, cursor->swap), scratch, &event->sample);
  event->sample.user_omitted = event->sample.user_depth == 0;
  start_sample (event);
}

static void
take_build_id (struct cursor *cursor, struct scratch *scratch,
	       Dwfl_Mapping *map)
{
  char text[2 * MAX_BUILD_ID_SIZE + 2];
  take_text (cursor, cursor->left, text, sizeof text);
  if (text[0] != '@')
    return;
  size_t length = 0;
  for (const char *p = text + 1;
       isxdigit ((unsigned char) p[0]) && isxdigit ((unsigned char) p[1]);
       p += 2)
    {
      char pair[] = { p[0], p[1], '\0' };
      scratch->build_id[length++] = strtoul (pair, NULL, 16);
    }
  map->build_id = scratch->build_id;
  map->build_id_len = length;
}

static void
decode_map (struct cursor *cursor, struct scratch *scratch,
	    struct event *event)
{
  Dwfl_Mapping *map = &event->mmap;
  map->size = sizeof *map;
  map->flags = DWFL_MAPPING_MAYBE_EXEC;
  map->start = take64 (cursor);
  map->end = take64 (cursor);
  map->offset = take64 (cursor);
  map->inode = take64 (cursor);
  struct cursor path = *cursor;
  map->name
      = take_text (&path, path.left, scratch->text, sizeof scratch->text);
  take (cursor, strlen (map->name) + 1, 1);
  take_build_id (cursor, scratch, map);
  if (map->start < map->end && event->pid > 0)
    event->type = EVENT_MMAP;
}

/* The frame is the same for an exec and a rename.  A process that was already
   running comes with its command line, and is named as the kernel would.  */
static void
decode_process (struct cursor *cursor, struct scratch *scratch,
		struct event *event)
{
  size_t half = sizeof scratch->text / 2;
  char *text = take_text (cursor, cursor->left, scratch->text, half);
  event->type = EVENT_COMM;
  event->comm.maybe_exec = true;
  event->comm.name = text;
  if (strlen (text) <= 15 && text[0] != '/' && text[0] != '.')
    return;

  event->comm.command_line = memcpy (text + half, text, strlen (text) + 1);
  text[strcspn (text, " ")] = '\0';
  const char *slash = strrchr (text, '/');
  if (slash != NULL && slash[1] != '\0')
    event->comm.name = slash + 1;
}

/* The format has no frame for a loss, only this line in the log.  */
static void
decode_log (struct cursor *cursor, struct event *event)
{
  char domain[SYSPROF_LOG_DOMAIN_SIZE], text[64], *end;
  take64 (cursor);
  take_text (cursor, sizeof domain, domain, sizeof domain);
  take_text (cursor, cursor->left, text, sizeof text);
  if (strcmp (domain, "Sampler") != 0 || !startswith (text, "Lost "))
    return;
  event->lost = strtoull (text + strlen ("Lost "), &end, 10);
  if (strcmp (end, " samples") == 0)
    event->type = EVENT_LOST;
}

void
sysprof_frame_decode (const unsigned char *frame, size_t size, bool swap,
		      struct scratch *scratch, struct event *event)
{
  memset (event, 0, sizeof *event);
  event->type = EVENT_OTHER;
  event->cpu = (int16_t) load16 (frame + SYSPROF_FRAME_CPU, swap);
  event->pid = event->tid = (pid_t) load32 (frame + SYSPROF_FRAME_PID, swap);
  int64_t time = (int64_t) load64 (frame + SYSPROF_FRAME_TIME, swap);
  event->time = time < 0 ? 0 : time;

  struct cursor body
      = { frame + SYSPROF_FRAME_BODY, size - SYSPROF_FRAME_BODY, swap, false };
  switch (frame[SYSPROF_FRAME_TYPE])
    {
    case SYSPROF_STACK:
      decode_stack (&body, scratch, event);
      break;
    case SYSPROF_SAMPLE:
      decode_chain (&body, scratch, event);
      break;
    case SYSPROF_MAP:
      decode_map (&body, scratch, event);
      break;
    case SYSPROF_PROCESS:
      decode_process (&body, scratch, event);
      break;
    case SYSPROF_FORK:
      event->type = EVENT_FORK;
      event->parent.pid = event->parent.tid = event->pid;
      event->parent.maybe_threads = true;
      event->pid = event->tid = (pid_t) take32 (&body);
      break;
    case SYSPROF_LOG:
      decode_log (&body, event);
      break;
    case SYSPROF_EXIT:
      event->type = EVENT_EXIT;
      event->maybe_lingers = true;
      break;
    default:
      break;
    }
  if (body.overrun)
    event->type = EVENT_OTHER;
}
