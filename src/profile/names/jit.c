/* The names of code that was compiled at run time.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "../common/intern.h"
#include "jit-file.h"
#include "jit-map.h"
#include "jit.h"

#define TAIL_SIZE 64
#define MAX_PROCESSES 1024
#define MAX_FILE_SIZE (1 << 30)
#define MAX_MAP_BYTES (128 << 20)

/* An open map outlasts its container.  Others are opened for each look.  */
#define MAX_OPEN_FILES 16

/* How long, in nanoseconds of the recording, to wait for the next look at a
   map that is not open.  An open one is looked at for each sample.  */
#define REOPEN_INTERVAL (20 * MILLISECOND)

struct jit_process
{
  struct jit_process *next;
  pid_t pid;
  int fd;
  bool looked;
  uint64_t look_time;
  uint64_t generation;
  uint64_t version; /* 0 after a change.  */

  struct jit_map *map; /* NULL until a file is found.  */
  int64_t mtime;
  off_t position; /* How much of the file is in MAP.  */
  char tail[TAIL_SIZE];
  bool too_large;

  struct intern questions; /* From an address to a ticket.  */
};

/* Fill TAIL, as far as possible, with the bytes of FD before POSITION.  */
static void
read_tail (int fd, off_t position, char tail[TAIL_SIZE])
{
  size_t size = position < TAIL_SIZE ? position : TAIL_SIZE;
  memset (tail, 0, TAIL_SIZE);
  pread_retry (fd, tail, size, position - (off_t) size);
}

/* Read what is new in the open map of PROCESS, which ST describes.  */
static void
read_more (struct jit_process *process, const struct stat *st)
{
  if (process->map != NULL && st->st_size == process->position
      && timespec_ns (st->st_mtim) == process->mtime)
    return;
  process->mtime = timespec_ns (st->st_mtim);
  process->version = 0;

  /* Most runtimes append, but some write the whole file anew.  */
  char tail[TAIL_SIZE];
  read_tail (process->fd, process->position, tail);
  if (process->map == NULL || memcmp (tail, process->tail, TAIL_SIZE) != 0)
    {
      jit_map_free (process->map);
      process->map = jit_map_new (MAX_MAP_BYTES);
      process->position = 0;
    }

  process->too_large = st->st_size > MAX_FILE_SIZE;
  while (!process->too_large && process->position < st->st_size)
    {
      char buffer[16384];
      ssize_t size
	  = pread (process->fd, buffer, sizeof buffer, process->position);
      if (size <= 0)
	break;
      process->position += size;
      process->too_large = !jit_map_feed (process->map, buffer, size);
    }
  read_tail (process->fd, process->position, process->tail);
  if (process->too_large)
    error (0, 0, _("the JIT map of process %d is too large to use"),
	   (int) process->pid);
}

static void
close_file (struct jit *jit, struct jit_process *process)
{
  if (process->fd < 0)
    return;
  close (process->fd);
  process->fd = -1;
  jit->open_files--;
}

/* Catch up with what has been written to the map of PROCESS.  */
static void
look (struct jit *jit, struct jit_process *process, uint64_t time)
{
  uint64_t interval = process->fd < 0 ? REOPEN_INTERVAL : 1;
  if (!jit->local || process->too_large
      || (process->looked && time - process->look_time < interval))
    return;
  process->looked = true;
  process->look_time = time;

  if (process->fd < 0)
    {
      process->fd = jit_file_open (process->pid, jit->live);
      if (process->fd < 0)
	return;
      jit->open_files++;
    }

  struct stat st = { 0 };
  if (fstat (process->fd, &st) == 0)
    read_more (process, &st);
  /* Another file may have taken the place of one that is deleted.  */
  if (st.st_nlink == 0 || jit->open_files > MAX_OPEN_FILES)
    close_file (jit, process);
}

/* Return the link to PID's entry, or else the null link at the end.  */
static struct jit_process **
find_link (struct jit *jit, pid_t pid)
{
  struct jit_process **link = &jit->processes;
  while (*link != NULL && (*link)->pid != pid)
    link = &(*link)->next;
  return link;
}

static const char *
find (const struct jit_process *process, uint64_t address, uint64_t *offset)
{
  if (process->map == NULL || process->too_large)
    return NULL;
  return jit_map_find (process->map, address, offset);
}

static void
answer_questions (struct jit *jit, struct jit_process *process)
{
  struct intern *questions = &process->questions;
  if (questions->count == 0)
    return;
  process->looked = false;
  look (jit, process, 0);
  for (size_t i = 0; i < questions->count; i++)
    {
      const uint64_t *address = intern_key (questions, i);
      const uint32_t *ticket = intern_value (questions, i);
      uint64_t offset;
      const char *name = find (process, *address, &offset);
      if (name != NULL)
	jit->answer (jit->arg, *ticket, name);
    }
  intern_clear (questions);
}

static void
forget (struct jit *jit, struct jit_process **link)
{
  struct jit_process *process = *link;
  if (process == NULL)
    return;
  *link = process->next;
  jit->count--;
  answer_questions (jit, process);
  close_file (jit, process);
  jit_map_free (process->map);
  free (process);
}

static struct jit_process *
get_process (struct jit *jit, pid_t pid)
{
  struct jit_process **link = find_link (jit, pid);
  struct jit_process *process = *link;
  if (process != NULL)
    *link = process->next;
  else
    {
      process = xmalloc (sizeof *process);
      *process = (struct jit_process){
	.pid = pid, .fd = -1, .questions.value_size = sizeof (uint32_t)
      };
      jit->count++;
    }
  process->next = jit->processes;
  jit->processes = process;

  if (jit->count > MAX_PROCESSES)
    {
      for (link = &process->next; *link != NULL && (*link)->next != NULL;)
	link = &(*link)->next;
      forget (jit, link);
    }
  return process;
}

bool
jit_memory (const char *name)
{
  return (name == NULL || name[0] == '\0' || startswith (name, "//anon")
	  || startswith (name, "[anon") || startswith (name, "[heap")
	  || startswith (name, "[stack") || startswith (name, "/memfd:")
	  || startswith (name, "/dev/zero") || startswith (name, "/SYSV")
	  || startswith (name, "/anon_hugepage"));
}

void
jit_event (struct jit *jit, const struct event *event)
{
  if ((event->type == EVENT_COMM && event->comm.exec)
      || ((event->type == EVENT_FORK || event->type == EVENT_EXIT)
	  && event->pid == event->tid))
    forget (jit, find_link (jit, event->pid));
  /* By its first sample in such code, a container may be gone.  */
  else if (jit->live && event->type == EVENT_MMAP
	   && (event->mmap.flags & DWFL_MAPPING_EXEC) != 0
	   && jit_memory (event->mmap.name))
    look (jit, get_process (jit, event->pid), event->time);
}

uint64_t
jit_refresh (struct jit *jit, const struct event *sample, uint64_t generation)
{
  struct jit_process *process = get_process (jit, sample->pid);
  look (jit, process, sample->time);
  if (process->version == 0 || process->generation != generation)
    process->version = ++jit->last_version;
  process->generation = generation;
  return process->version;
}

const char *
jit_find (struct jit *jit, const struct event *sample, uint64_t address,
	  uint64_t *offset)
{
  return find (get_process (jit, sample->pid), address, offset);
}

uint32_t *
jit_ask_later (struct jit *jit, const struct event *sample, uint64_t address)
{
  struct intern *questions = &get_process (jit, sample->pid)->questions;
  return intern_value (questions,
		       intern (questions, &address, sizeof address, NULL));
}

void
jit_end (struct jit *jit)
{
  while (jit->processes != NULL)
    forget (jit, &jit->processes);
}
