/* The writer of Sysprof captures.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* A Sysprof stream's own frames pass through, and describe its processes.
   For any other source we describe each process when it is sampled, from
   its Dwfl, since Sysprof does not follow a fork.  */

#include <config.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "sysprof-kernel.h"
#include "writers.h"

/* Processes that share a slot are described more than once, which does no
   harm, and memory stays flat.  */
#define N_SLOTS 4096
/* What a sample frame holds beside two context markers.  */
#define MAX_ADDRESSES ((SYSPROF_FRAME_MAX - SYSPROF_FRAME_BODY - 8) / 8 - 2)
#define MAX_KERNEL_ADDRESSES (1024 * 1024)

struct written_map
{
  Dwarf_Addr start;
  Dwarf_Addr end;
  uint64_t file_id;
};

/* What the capture says of a process.  */
struct described
{
  pid_t pid; /* Or 0.  */
  char comm[16];
  uint64_t generation;
  struct written_map *maps; /* In order of address.  */
  size_t n_maps;
};

struct sysprof_writer
{
  struct writer writer;
  const struct writer_setup *setup;
  bool started;
  uint64_t last_time;
  struct intern kernel_addresses;
  struct described slots[N_SLOTS];
  struct capture capture;
};

static void
start (struct sysprof_writer *self, uint64_t time)
{
  if (!self->started)
    capture_header (&self->capture, time, self->setup->start_time);
  self->started = true;
}

static void
write_map (struct capture *capture, const struct event *event,
	   const Dwfl_Mapping_Info *info)
{
  /* Sysprof opens the file by itself, and checks its inode.  */
  const char *path = info->name;
  uint64_t inode = info->inode;
  struct stat status;
  if (info->path != NULL && info->path[0] == '/'
      && !startswith (info->path, "/proc/") && stat (info->path, &status) == 0)
    {
      path = info->path;
      inode = status.st_ino;
    }

  capture_begin (capture, SYSPROF_MAP, event);
  capture_put64 (capture, info->start);
  capture_put64 (capture, info->end);
  capture_put64 (capture, info->offset);
  capture_put64 (capture, inode);
  capture_put_string (capture, path);
  if (info->build_id_len != 0 && info->build_id_len <= MAX_BUILD_ID_SIZE)
    {
      char text[2 * MAX_BUILD_ID_SIZE + 2] = "@";
      for (size_t i = 0; i < info->build_id_len; i++)
	snprintf (text + 1 + 2 * i, 3, "%02x", info->build_id[i]);
      capture_put_string (capture, text);
    }
  capture_end (capture);
}

/* Write those mappings of STACK's process that PROCESS does not list.  */
static void
write_new_maps (struct capture *capture, struct described *process,
		const struct stack *stack)
{
  struct written_map *maps = NULL;
  size_t count = 0;
  size_t old = 0;
  Dwfl_Mapping_Info info = { .size = sizeof info };
  while (dwfl_mapping_info (stack->dwfl, info.end, &info) == 0)
    {
      if (info.name == NULL)
	continue;
      if ((count & (count - 1)) == 0)
	maps = xrealloc (maps, (2 * count + 1) * sizeof *maps);
      maps[count] = (struct written_map){ info.start, info.end, info.file_id };

      while (old < process->n_maps && process->maps[old].start < info.start)
	old++;
      if (old == process->n_maps
	  || memcmp (&process->maps[old], &maps[count], sizeof *maps) != 0)
	write_map (capture, stack->event, &info);
      count++;
    }
  free (process->maps);
  process->maps = maps;
  process->n_maps = count;
}

static struct described *
slot_of (struct sysprof_writer *self, pid_t pid)
{
  return &self->slots[(uint32_t) pid % N_SLOTS];
}

static void
forget (struct described *process)
{
  free (process->maps);
  *process = (struct described){ .pid = 0 };
}

static void
describe (struct sysprof_writer *self, const struct stack *stack)
{
  const struct event *event = stack->event;
  struct described *process = slot_of (self, event->pid);
  bool fresh = process->pid != event->pid;
  if (fresh)
    forget (process);
  process->pid = event->pid;

  size_t length = sizeof process->comm - 1;
  if (fresh || strncmp (process->comm, stack->process_comm, length) != 0)
    {
      strncpy (process->comm, stack->process_comm, length);
      capture_begin (&self->capture, SYSPROF_PROCESS, event);
      capture_put_string (&self->capture, stack->process_comm);
      capture_end (&self->capture);
    }

  if (stack->dwfl != NULL
      && (fresh || process->generation != dwfl_map_generation (stack->dwfl)))
    {
      process->generation = dwfl_map_generation (stack->dwfl);
      write_new_maps (&self->capture, process, stack);
    }
}

static void
write_sample (struct capture *capture, const struct stack *stack)
{
  const struct sample *sample = &stack->event->sample;
  size_t kernel = MIN (sample->kernel_depth, MAX_ADDRESSES);
  size_t user = MIN (stack->depth, MAX_ADDRESSES - kernel);
  /* Without markers, all addresses count as the user's.  */
  size_t markers = kernel == 0 ? 0 : 1 + (user != 0);

  capture_begin (capture, SYSPROF_SAMPLE, stack->event);
  capture_put16 (capture, markers + kernel + user);
  capture_put16 (capture, 0);
  capture_put32 (capture, stack->event->tid);
  if (markers > 0)
    capture_put64 (capture, CONTEXT_KERNEL);
  capture_put_addresses (capture, sample->kernel_chain, kernel);
  if (markers > 1)
    capture_put64 (capture, CONTEXT_USER);
  capture_put_addresses (capture, stack->pcs, user);
  capture_end (capture);
}

static bool
pass_frame (struct sysprof_writer *self, const struct event *event)
{
  if (event->frame != NULL)
    fwrite (event->frame, event->frame_size, 1, self->capture.out);
  return event->frame != NULL;
}

static void
on_stack (struct writer *writer, const struct stack *stack)
{
  struct sysprof_writer *self = (struct sysprof_writer *) writer;
  const struct event *event = stack->event;
  if (pass_frame (self, event))
    return;

  if (self->setup->sysprof_header == NULL)
    {
      start (self, event->time);
      describe (self, stack);
      self->last_time = event->time;
      for (size_t i = 0;
	   self->setup->this_kernel && i < event->sample.kernel_depth
	   && self->kernel_addresses.count < MAX_KERNEL_ADDRESSES;
	   i++)
	intern (&self->kernel_addresses, &event->sample.kernel_chain[i],
		sizeof (uint64_t), NULL);
    }
  write_sample (&self->capture, stack);
}

static void
on_event (struct writer *writer, const struct event *event)
{
  struct sysprof_writer *self = (struct sysprof_writer *) writer;
  if (pass_frame (self, event) || self->setup->sysprof_header != NULL
      || event->pid != event->tid || event->pid <= 0)
    return;

  struct described *process = slot_of (self, event->pid);
  if (process->pid != event->pid)
    return;
  if (event->type == EVENT_EXIT)
    {
      capture_begin (&self->capture, SYSPROF_EXIT, event);
      capture_end (&self->capture);
    }
  if (event->type == EVENT_EXIT || event->type == EVENT_FORK)
    forget (process);
}

static void
on_finish (struct writer *writer)
{
  struct sysprof_writer *self = (struct sysprof_writer *) writer;
  start (self, 0);
  sysprof_kernel_symbols (&self->capture, self->setup, &self->kernel_addresses,
			  self->last_time);
  intern_clear (&self->kernel_addresses);
  for (size_t i = 0; i < N_SLOTS; i++)
    free (self->slots[i].maps);
  free (self);
}

struct writer *
sysprof_writer_new (const struct writer_setup *setup)
{
  struct sysprof_writer *self = xcalloc (1, sizeof *self);
  self->writer = (struct writer){ .event = on_event,
				  .stack = on_stack,
				  .finish = on_finish };
  self->setup = setup;
  self->capture.out = setup->out;

  const unsigned char *header = setup->sysprof_header;
  if (header != NULL)
    {
      self->started = true;
      self->capture.swap = sysprof_swapped (header);
      fwrite (header, SYSPROF_HEADER_SIZE, 1, setup->out);
    }
  return &self->writer;
}
