/* Following the processes that compile code at run time.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <libeu.h>
#include <system.h>
#include "../common/text.h"
#include "jit-injected.h"
#include "jit-look.h"
#include "jit.h"

#define MAX_PROCESSES 1024
#define MAX_ANCESTORS 16

/* Return the link to PID's entry, or else the null link at the end.  */
static struct jit_process **
find_link (struct jit *jit, pid_t pid)
{
  struct jit_process **link = &jit->processes;
  while (*link != NULL && (*link)->pid != pid)
    link = &(*link)->next;
  return link;
}

static void
add_region (struct jit_process *process, struct region region)
{
  size_t count = process->n_regions;
  if (has_region (process, count, region))
    return;
  if ((count & (count - 1)) == 0)
    process->regions
	= xrealloc (process->regions, (2 * count + 1) * sizeof region);
  process->regions[process->n_regions++] = region;
}

static void
release (struct jit_process *process)
{
  while (process != NULL && --process->references == 0)
    {
      struct jit_process *parent = process->parent;
      jit_reader_free (&process->reader);
      jit_dump_free (process->dump);
      jit_map_free (process->saved);
      free (process->running.state);
      free (process->regions);
      free (process);
      process = parent;
    }
}

static void
forget (struct jit *jit, struct jit_process **link)
{
  struct jit_process *process = *link;
  if (process == NULL)
    return;
  *link = process->next;
  jit->count--;
  jit->members[(uint32_t) process->pid % JIT_BIRTHS]--;
  jit_settle_process (jit, process);
  process->ended = true;
  jit_close_map (jit, process);
  release (process);
}

static struct jit_birth *
birth_slot (struct jit *jit, pid_t pid)
{
  return &jit->births[(uint32_t) pid % JIT_BIRTHS];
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
      const struct jit_birth *birth = birth_slot (jit, pid);
      process = xmalloc (sizeof *process);
      *process = (struct jit_process){
	.references = 1,
	.pid = pid,
	.birth = birth->pid == pid ? birth->time : 0,
	.fd = -1,
	.questions.value_size = sizeof (struct question),
      };
      jit->count++;
      jit->members[(uint32_t) pid % JIT_BIRTHS]++;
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
  static const char *const prefixes[]
      = { "//anon",  "[anon",	  "[heap", "[stack",
	  "/memfd:", "/dev/zero", "/SYSV", "/anon_hugepage" };
  if (name == NULL || name[0] == '\0')
    return true;
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (name[1] == prefixes[i][1] && startswith (name, prefixes[i]))
      return true;
  return false;
}

static void
on_fork (struct jit *jit, const struct event *event)
{
  forget (jit, find_link (jit, event->pid));
  *birth_slot (jit, event->pid)
      = (struct jit_birth){ event->pid, event->time };

  struct jit_process *parent = *find_link (jit, event->parent.pid);
  if (parent == NULL || parent->ancestors == MAX_ANCESTORS)
    return;
  /* Making room for the child can end the parent's turn in the list.  */
  parent->references++;
  struct jit_process *child = get_process (jit, event->pid);
  child->parent = parent;
  child->inherited = parent->n_regions;
  child->ancestors = parent->ancestors + 1;
}

static void
on_exec (struct jit *jit, const struct event *event)
{
  forget (jit, find_link (jit, event->pid));
  /* Of the command that is profiled, this is the first that we hear.  */
  struct jit_birth *birth = birth_slot (jit, event->pid);
  if (birth->pid != event->pid)
    *birth = (struct jit_birth){ event->pid, event->time };
}

static int
open_mapped (const struct jit *jit, const struct event *event)
{
  return jit_file_find (&jit->finder.places, jit->setup->live ? event->pid : 0,
			event->mmap.name);
}

/* Return the map for the saved code of the process of EVENT.  */
static struct jit_process *
with_saved (struct jit *jit, const struct event *event)
{
  struct jit_process *process = get_process (jit, event->pid);
  if (process->saved == NULL)
    process->saved = jit_map_new (JIT_MAP_BYTES);
  return process;
}

/* A compiler maps its jitdump just to show where that is.  */
static void
on_dump (struct jit *jit, const struct event *event)
{
  struct jit_process *process = with_saved (jit, event);
  int fd = open_mapped (jit, event);
  if (fd < 0)
    {
      char name[TEXT_SIZE];
      printable (name, event->mmap.name);
      error (0, 0,
	     _("cannot find %s, which has the code that process %d generated"),
	     name, (int) event->pid);
      return;
    }
  jit_map_set (process->saved, dwfl_of (jit, process), 0, UINT64_MAX - 1, NULL,
	       (struct jit_records){ 0 });
  jit_dump_free (process->dump);
  process->dump_time = 0;
  process->dump
      = jit_dump_new (fd, event->mmap.name, jit->setup->clock, event->time);
}

static bool
on_injected (struct jit *jit, const struct event *event)
{
  int fd = open_mapped (jit, event);
  if (fd < 0)
    return false;
  close (fd);
  struct jit_process *process = with_saved (jit, event);
  process->updates++;
  return jit_map_set (process->saved, dwfl_of (jit, process),
		      event->mmap.start, event->mmap.end - 1, event->mmap.name,
		      (struct jit_records){ 0 });
}

/* Returns whether the mapping is a function that we will supply.  */
static bool
on_mmap (struct jit *jit, const struct event *event)
{
  const char *name = event->mmap.name;
  bool injected = jit_is_injected (name) && on_injected (jit, event);
  if (injected || jit_memory (name))
    {
      struct jit_process *process = get_process (jit, event->pid);
      add_region (process,
		  (struct region){ event->mmap.start, event->mmap.end });
      /* By its first sample in such code, a container may be gone.  */
      if (jit->setup->live)
	jit_look_at_map (jit, process, event->time);
    }
  else if (jit_file_is_dump (name))
    on_dump (jit, event);
  return injected;
}

bool
jit_event (struct jit *jit, const struct event *event)
{
  jit->now = MAX (jit->now, event->time);
  bool main_thread = event->pid == event->tid;
  if (event->type == EVENT_FORK && main_thread
      && event->pid != event->parent.pid)
    on_fork (jit, event);
  else if (event->type == EVENT_COMM && event->comm.exec)
    on_exec (jit, event);
  else if (event->type == EVENT_MMAP
	   && (event->mmap.flags
	       & (DWFL_MAPPING_EXEC | DWFL_MAPPING_MAYBE_EXEC))
		  != 0
	   && event->mmap.start < event->mmap.end)
    return on_mmap (jit, event);
  return false;
}

void
jit_exit (struct jit *jit, const struct event *event)
{
  if (jit->members[(uint32_t) event->pid % JIT_BIRTHS] == 0)
    return;
  struct jit_process **link = find_link (jit, event->pid);
  if (*link != NULL
      && (dwfl_of (jit, *link) == NULL
	  || (event->maybe_lingers && event->pid == event->tid)))
    forget (jit, link);
}

/* The mappings of a process that we have attached to come in no events.  */
static void
find_dump (struct jit *jit, pid_t pid)
{
  char *path = jit_file_mapped_dump (pid);
  if (path != NULL)
    on_dump (jit, &(struct event){ .pid = pid, .mmap.name = path });
  free (path);
}

static void
find_code (Dwfl *dwfl, Dwarf_Addr address, const Dwfl_Code *known, void *arg)
{
  struct jit *jit = arg;
  struct jit_process *process = get_process (jit, jit->sample->pid);
  if (!process->searched)
    {
      process->searched = true;
      if (jit_running_since (jit->setup, process->pid, jit->sample->time) != 0)
	jit_use_memory (process, jit->sample);
      if (process->running.pid != 0 && process->birth == 0
	  && process->saved == NULL)
	{
	  /* Any code is from before we lost track of the process.  */
	  dwfl_forget_code (dwfl, 0, UINT64_MAX);
	  known = NULL;
	  find_dump (jit, process->pid);
	}
    }
  if (known == NULL)
    jit_look (jit, process, jit->sample->time);
  jit_find_code (&jit->finder, process, jit->sample, dwfl, address, known);
}

void
jit_init (struct jit *jit, const struct writer_setup *setup,
	  Dwfl_Process_Tracker *tracker, struct jit_places places)
{
  *jit = (struct jit){ .setup = setup,
		       .tracker = tracker,
		       .finder = { setup, places } };
  dwfl_process_tracker_set_code_finder (tracker, find_code, jit);
}

void
jit_sample (struct jit *jit, const struct event *sample, Dwfl *dwfl)
{
  jit->sample = sample;
  jit->now = MAX (jit->now, sample->time);
  if (jit->members[(uint32_t) sample->pid % JIT_BIRTHS] == 0
      || *find_link (jit, sample->pid) == NULL)
    return;
  struct jit_process *process = get_process (jit, sample->pid);
  if (process->reported == 0 && process->check_time == 0)
    return;
  jit_look (jit, process, sample->time);
  jit_age_code (process, sample, dwfl);
}

uint64_t
jit_refresh (struct jit *jit, const struct event *sample, uint64_t generation)
{
  struct jit_process *process = get_process (jit, sample->pid);
  uint64_t updates = jit_look (jit, process, sample->time);
  if (process->version == 0 || process->generation != generation
      || process->updates_seen != updates)
    process->version = ++jit->last_version;
  process->generation = generation;
  process->updates_seen = updates;
  return process->version;
}

const char *
jit_find (struct jit *jit, const struct event *sample, uint64_t address,
	  bool patient, uint64_t *offset)
{
  jit->sample = sample;
  struct jit_process *process = get_process (jit, sample->pid);
  return jit_find_name (process, dwfl_of (jit, process), address, patient,
			offset);
}

char *
jit_line (struct jit *jit, const struct event *sample, uint64_t address,
	  uint32_t *line)
{
  struct jit_process *process = get_process (jit, sample->pid);
  return jit_find_line (&jit->finder, process, dwfl_of (jit, process), address,
			line);
}

uint32_t *
jit_ask_later (struct jit *jit, const struct event *sample, uint64_t address)
{
  struct intern *questions = &get_process (jit, sample->pid)->questions;
  struct question *question = intern_value (
      questions, intern (questions, &address, sizeof address, NULL));
  if (question->ticket == 0)
    question->time = sample->time;
  return &question->ticket;
}

void
jit_settle (struct jit *jit)
{
  for (struct jit_process *p = jit->processes; p != NULL; p = p->next)
    {
      jit_settle_process (jit, p);
      p->version = 0;
    }
}

void
jit_end (struct jit *jit)
{
  while (jit->processes != NULL)
    forget (jit, &jit->processes);
}
