/* The writer of Sysprof captures.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* A Sysprof stream's own frames pass through, and describe its processes.
   For any other source we describe each process when it is sampled, from
   its Dwfl, since Sysprof does not follow a fork.  */

#include <config.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "sysprof-kernel.h"
#include "sysprof-maps.h"
#include "writers.h"

/* Processes that share a slot are described more than once, which does no
   harm, and memory stays flat.  */
#define N_SLOTS 4096
/* What a sample frame holds beside two context markers.  */
#define MAX_ADDRESSES ((SYSPROF_FRAME_MAX - SYSPROF_FRAME_BODY - 8) / 8 - 2)
#define MAX_KERNEL_ADDRESSES (1024 * 1024)

/* What the capture says of a process.  */
struct described
{
  pid_t pid; /* Or 0.  */
  char comm[16];
  uint64_t generation;
  struct sysprof_maps maps;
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

static struct described *
slot_of (struct sysprof_writer *self, pid_t pid)
{
  return &self->slots[(uint32_t) pid % N_SLOTS];
}

static void
forget (struct described *process)
{
  sysprof_maps_free (&process->maps);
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
      sysprof_maps_update (&process->maps, &self->capture, stack);
    }
}

static void
write_sample (struct sysprof_writer *self, const struct stack *stack)
{
  struct capture *capture = &self->capture;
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
  sysprof_maps_put_stack (&slot_of (self, stack->event->pid)->maps, capture,
			  stack, user);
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
  write_sample (self, stack);
}

/* The format has no frame for this but a line in the log.  */
static void
write_loss (struct sysprof_writer *self, const struct event *event)
{
  char text[64];
  snprintf (text, sizeof text, "Lost %" PRIu64 " samples", event->lost);
  start (self, event->time);
  capture_log (&self->capture, event, "Sampler", text);
}

static void
on_event (struct writer *writer, const struct event *event)
{
  struct sysprof_writer *self = (struct sysprof_writer *) writer;
  if (pass_frame (self, event) || self->setup->sysprof_header != NULL)
    return;
  if (event->type == EVENT_LOST && event->lost != 0)
    write_loss (self, event);
  if (event->pid != event->tid || event->pid <= 0)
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
    sysprof_maps_free (&self->slots[i].maps);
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

struct capture *
sysprof_writer_capture (struct writer *writer, uint64_t time)
{
  struct sysprof_writer *self = (struct sysprof_writer *) writer;
  start (self, time);
  return &self->capture;
}
