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
#include "../common/dates.h"
#include "../common/intern.h"
#include "jit-file.h"
#include "jit-reader.h"
#include "jit.h"

#define MAX_PROCESSES 1024
#define MAX_ANCESTORS 16
#define MAX_REGIONS 1024

/* An open map outlasts its container.  Others are opened for each look.  */
#define MAX_OPEN_FILES 16

/* How long, in nanoseconds of the recording, to wait for the next look at a
   map that is not open.  An open one is looked at for each sample.  */
#define REOPEN_INTERVAL (20 * MILLISECOND)

struct region
{
  uint64_t start, end;
};

struct jit_process
{
  struct jit_process *next;
  unsigned int references; /* The list has one, as has each child.  */
  pid_t pid;
  uint64_t birth; /* On the clock of the events, or 0.  */
  bool ended;

  int fd;
  bool looked;
  uint64_t look_time;
  int64_t born; /* The date of BIRTH, once a map is found, or 0.  */
  struct jit_reader reader;
  uint64_t updates; /* Of READER.  */

  /* VERSION holds while the mappings are in this GENERATION, and the UPDATES
     of this process and its ancestors have this sum.  */
  uint64_t version, generation, updates_seen;

  /* Where it has had room for code, oldest first.  With MAX_REGIONS of them,
     that may be anywhere.  */
  struct region *regions;
  size_t n_regions;

  /* A fork leaves it the code in so many of its PARENT's regions, but not
     the map that names that.  */
  struct jit_process *parent;
  size_t inherited;
  unsigned int ancestors;

  struct intern questions; /* From an address to a ticket.  */
};

static void
close_file (struct jit *jit, struct jit_process *process)
{
  if (process->fd < 0)
    return;
  close (process->fd);
  process->fd = -1;
  jit->open_files--;
}

/* Return a date before which PROCESS did not exist, or 0.  */
static int64_t
birth_date (const struct writer_setup *setup,
	    const struct jit_process *process)
{
  /* The clock says nothing of an earlier boot.  */
  if (!setup->this_kernel
      || (setup->start_time != 0 && setup->start_time < date_of_boot ()))
    return 0;
  int64_t date = date_at_earliest (setup->clock, process->birth);
  return date <= clock_ns (CLOCK_REALTIME) ? date : 0;
}

static void
open_file (struct jit *jit, struct jit_process *process)
{
  /* A pipe can carry an old recording, and a PID can pass on.  */
  const struct writer_setup *setup = jit->setup;
  int64_t started = setup->live ? date_of_process (process->pid) : 0;
  int64_t seen
      = started == 0 ? 0 : date_at_latest (setup->clock, process->look_time);
  bool running = started != 0 && (seen == 0 || started <= seen);

  process->fd = jit_file_open (process->pid, running);
  if (process->fd < 0)
    return;
  jit->open_files++;
  if (process->born == 0)
    process->born = running ? started : birth_date (setup, process);
}

/* Catch up with what has been written to the map of PROCESS.  */
static void
look (struct jit *jit, struct jit_process *process, uint64_t time)
{
  uint64_t interval = process->fd < 0 ? REOPEN_INTERVAL : 1;
  if (!(jit->setup->this_machine || jit->setup->live) || process->ended
      || process->reader.too_large
      || (process->looked && time - process->look_time < interval))
    return;
  process->looked = true;
  process->look_time = time;

  if (process->fd < 0)
    open_file (jit, process);
  if (process->fd < 0)
    return;

  struct stat st = { 0 };
  if (fstat (process->fd, &st) == 0)
    process->updates += jit_reader_update (&process->reader, process->fd, &st,
					   process->pid, process->born);
  /* Another file may have replaced one that is deleted.  */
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

/* Return whether the first COUNT regions of PROCESS hold all of REGION.  */
static bool
has_region (const struct jit_process *process, size_t count,
	    struct region region)
{
  if (count == MAX_REGIONS)
    return true;
  while (count-- > 0)
    if (process->regions[count].start <= region.start
	&& region.end <= process->regions[count].end)
      return true;
  return false;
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

static const char *
find (struct jit_process *process, uint64_t address, bool growing,
      uint64_t *offset)
{
  const char *name
      = jit_reader_find (&process->reader, address, growing, offset);
  struct region byte = { address, address + 1 };
  for (; name == NULL && process->parent != NULL; process = process->parent)
    /* What was running before we looked may have code anywhere.  */
    if (process->parent->birth == 0
	|| has_region (process->parent, process->inherited, byte))
      name = jit_reader_find (&process->parent->reader, address, growing,
			      offset);
  return name;
}

static void
answer_questions (struct jit *jit, struct jit_process *process)
{
  struct intern *questions = &process->questions;
  for (size_t i = 0; i < questions->count; i++)
    {
      const uint64_t *address = intern_key (questions, i);
      const uint32_t *ticket = intern_value (questions, i);
      uint64_t offset;
      const char *name = find (process, *address, false, &offset);
      if (name != NULL)
	jit->answer (jit->arg, *ticket, name);
    }
  intern_clear (questions);
}

static void
release (struct jit_process *process)
{
  while (process != NULL && --process->references == 0)
    {
      struct jit_process *parent = process->parent;
      jit_reader_free (&process->reader);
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

  if (process->questions.count != 0 || process->references > 1)
    for (struct jit_process *p = process; p != NULL; p = p->parent)
      {
	p->looked = false;
	look (jit, p, p->look_time);
      }
  answer_questions (jit, process);
  if (process->reader.stale && process->version != 0)
    error (0, 0,
	   _("/tmp/perf-%d.map is older than its process, and was not used"),
	   (int) process->pid);
  process->ended = true;
  close_file (jit, process);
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
	.questions.value_size = sizeof (uint32_t),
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

static void
on_mmap (struct jit *jit, const struct event *event)
{
  struct jit_process *process = get_process (jit, event->pid);
  add_region (process, (struct region){ event->mmap.start, event->mmap.end });
  /* By its first sample in such code, a container may be gone.  */
  if (jit->setup->live)
    look (jit, process, event->time);
}

void
jit_event (struct jit *jit, const struct event *event)
{
  bool main_thread = event->pid == event->tid;
  if (event->type == EVENT_FORK && main_thread
      && event->pid != event->parent.pid)
    on_fork (jit, event);
  else if (event->type == EVENT_COMM && event->comm.exec)
    on_exec (jit, event);
  else if (event->type == EVENT_EXIT && main_thread)
    forget (jit, find_link (jit, event->pid));
  else if (event->type == EVENT_MMAP
	   && (event->mmap.flags
	       & (DWFL_MAPPING_EXEC | DWFL_MAPPING_MAYBE_EXEC))
		  != 0
	   && jit_memory (event->mmap.name))
    on_mmap (jit, event);
}

uint64_t
jit_refresh (struct jit *jit, const struct event *sample, uint64_t generation)
{
  struct jit_process *process = get_process (jit, sample->pid);
  uint64_t updates = 0;
  struct jit_process *p = process;
  do
    {
      look (jit, p, sample->time);
      updates += p->updates;
    }
  while ((p = p->parent) != NULL);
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
  return find (get_process (jit, sample->pid), address, patient, offset);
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
