/* Write a recording as the stream that a patched Sysprof would have sent.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: to-sysprof RECORDING >STREAM  */

#include <config.h>
#include <stdio.h>
#include <system.h>
#include "recording.h"
#include "common/sysprof-format.h"

#define PART(object)                                                          \
 {                                                                            \
  &(object), sizeof (object)                                                  \
 }

struct part
{
  const void *data;
  size_t size;
};

/* Write a frame of TYPE, whose body is PARTS up to an empty one.  */
static void
put_frame (const struct event *event, uint8_t type, const struct part *parts)
{
  struct
  {
    uint16_t size;
    int16_t cpu;
    int32_t pid;
    uint64_t time;
    uint64_t type;
  } prefix = { sizeof prefix, event->cpu, event->pid, event->time, type };
  for (const struct part *part = parts; part->data != NULL; part++)
    prefix.size += part->size;
  size_t padding = -prefix.size & 7;
  prefix.size += padding;

  fwrite (&prefix, sizeof prefix, 1, stdout);
  for (; parts->data != NULL; parts++)
    fwrite (parts->data, 1, parts->size, stdout);
  fwrite ("\0\0\0\0\0\0\0", 1, padding, stdout);
}

static void
put_sample (const struct event *event)
{
  const Dwfl_Perf_Sample *user = &event->sample.user;
  uint64_t size = user->stack_size;
  uint32_t tid[] = { event->tid, 0 };
  uint32_t format[] = { DWARF_REGS, user->abi };
  /* Leave out the flags and the two segment registers.  */
  put_frame (event, SYSPROF_STACK,
	     (struct part[]){ PART (size),
			      PART (tid),
			      { user->stack, size },
			      PART (format),
			      { user->regs, 9 * sizeof *user->regs },
			      { user->regs + 12, 8 * sizeof *user->regs },
			      { NULL, 0 } });
}

static void
put_map (const struct event *event)
{
  const Dwfl_Mapping *map = &event->mmap;
  uint64_t fields[] = { map->start, map->end, map->offset, map->inode };
  put_frame (event, SYSPROF_MAP,
	     (struct part[]){ PART (fields),
			      { map->name, strlen (map->name) + 1 },
			      { NULL, 0 } });
}

int
main (int argc, char **argv)
{
  if (argc != 2)
    error_exit (0, "usage: %s RECORDING >STREAM", argv[0]);
  struct recording recording = recording_load (argv[1], 1);

  uint32_t header[SYSPROF_HEADER_SIZE / 4] = { SYSPROF_MAGIC, 0x101 };
  fwrite (header, sizeof header, 1, stdout);
  for (size_t i = 0; i < recording.nsteps; i++)
    {
      const struct event *event = &recording.steps[i].event;
      if (event->type == EVENT_SAMPLE)
	put_sample (event);
      else if (event->type == EVENT_MMAP
	       && (event->mmap.flags & DWFL_MAPPING_EXEC))
	put_map (event);
      else if (event->type == EVENT_COMM)
	put_frame (event, SYSPROF_PROCESS,
		   (struct part[]){
		       { event->comm.name, strlen (event->comm.name) + 1 },
		       { NULL, 0 } });
    }
  return fflush (stdout) != 0 || ferror (stdout);
}
