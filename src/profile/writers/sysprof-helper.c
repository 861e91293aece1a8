/* The capture that Sysprof expects of its unwinding helper.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* It is an ordinary one that also tells of every task, sampled or not.  */

#include <config.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "capture.h"
#include "writers.h"

/* Sysprof leaves a sample with more addresses out of its call graph.  */
#define MAX_ADDRESSES 1024
/* Any user can make a long list of mounts.  */
#define MAX_MOUNTS_SIZE ((size_t) 1 << 20)
/* Processes that share a slot only have their mounts written again.  */
#define N_SLOTS 4096

struct helper_writer
{
  struct writer writer;
  struct writer_setup setup;
  struct writer *ordinary;
  struct capture *capture;
  FILE *kallsyms;
  bool started;
  ino_t our_mounts;
  pid_t sampled[N_SLOTS];
};

static ino_t
mount_namespace (const char *path)
{
  struct stat status;
  return stat (path, &status) == 0 ? status.st_ino : 0;
}

static void
write_mounts (struct capture *capture, const struct event *event,
	      const char *path)
{
  FILE *file = fopen (path, "re");
  if (file == NULL)
    return;
  capture_file (capture, event, path, file, MAX_MOUNTS_SIZE);
  fclose (file);
}

/* This can fill the pipe, so it waits until the rings are being drained.  */
static void
start (struct helper_writer *self, uint64_t time)
{
  if (self->started)
    return;
  self->started = true;
  struct event event = { .pid = -1, .cpu = -1, .time = time };
  self->capture = sysprof_writer_capture (self->ordinary, time);
  write_mounts (self->capture, &event, "/proc/mounts");
  if (self->kallsyms != NULL)
    capture_file (self->capture, &event, "/proc/kallsyms", self->kallsyms,
		  SIZE_MAX);
}

/* Sysprof finds the files of a container or a Flatpak through its mounts.  */
static void
introduce (struct helper_writer *self, const struct event *event)
{
  pid_t *slot = &self->sampled[(uint32_t) event->pid % N_SLOTS];
  if (*slot == event->pid)
    return;
  *slot = event->pid;

  char path[64];
  snprintf (path, sizeof path, "/proc/%d/ns/mnt", event->pid);
  if (mount_namespace (path) == self->our_mounts)
    return;
  snprintf (path, sizeof path, "/proc/%d/mountinfo", event->pid);
  write_mounts (self->capture, event, path);
}

static void
on_stack (struct writer *writer, const struct stack *stack)
{
  struct helper_writer *self = (struct helper_writer *) writer;
  start (self, stack->event->time);
  introduce (self, stack->event);

  /* Kernel frames come with two markers.  */
  size_t kernel = stack->event->sample.kernel_depth;
  size_t taken = kernel == 0 ? 0 : MIN (kernel + 2, MAX_ADDRESSES);
  struct stack shown = *stack;
  shown.depth = MIN (stack->depth, MAX_ADDRESSES - taken);
  self->ordinary->stack (self->ordinary, &shown);
}

static void
on_event (struct writer *writer, const struct event *event)
{
  struct helper_writer *self = (struct helper_writer *) writer;
  start (self, event->time);
  struct capture *capture = self->capture;
  if (event->type == EVENT_FORK)
    {
      struct event parent = *event;
      parent.pid = event->parent.tid;
      capture_begin (capture, SYSPROF_FORK, &parent);
      capture_put32 (capture, event->tid);
      capture_end (capture);
    }
  else if (event->type == EVENT_COMM && event->pid == event->tid)
    {
      capture_begin (capture, SYSPROF_PROCESS, event);
      capture_put_string (capture, event->comm.name);
      capture_end (capture);
      /* It may have entered a container since its last sample.  */
      self->sampled[(uint32_t) event->pid % N_SLOTS] = 0;
    }
  else if (event->type == EVENT_EXIT && event->pid == event->tid)
    {
      capture_begin (capture, SYSPROF_EXIT, event);
      capture_end (capture);
      return;
    }
  self->ordinary->event (self->ordinary, event);
}

static void
on_finish (struct writer *writer)
{
  struct helper_writer *self = (struct helper_writer *) writer;
  start (self, clock_ns (CLOCK_MONOTONIC));
  self->ordinary->finish (self->ordinary);
  free (self);
}

struct writer *
sysprof_helper_writer_new (const struct writer_setup *setup, FILE *kallsyms)
{
  struct helper_writer *self = xcalloc (1, sizeof *self);
  self->writer = (struct writer){ .event = on_event,
				  .stack = on_stack,
				  .finish = on_finish };
  /* Sysprof records the kernel's symbols by itself.  */
  self->setup = *setup;
  self->setup.this_kernel = false;
  self->ordinary = sysprof_writer_new (&self->setup);
  self->kallsyms = kallsyms;
  self->our_mounts = mount_namespace ("/proc/self/ns/mnt");
  return &self->writer;
}
