/* A perf.data file of an x86_64 machine, loaded for being replayed.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "order/order.h"
#include "source/perf-record.h"
#include "recording.h"

#define PID_LIMIT (1 << 22)
#define PERF_DEFAULT_MASK 0xff0fff

struct loader
{
  struct recording recording;
  struct space **spaces; /* By recorded PID.  */
  pid_t next_pid;
};

static void *
copy (const void *data, size_t size)
{
  return memcpy (xmalloc (size + 1), data ?: "", size);
}

static struct space *
new_space (struct loader *loader, pid_t pid, const struct space *parent)
{
  struct space *space = xcalloc (1, sizeof *space);
  space->pid = loader->next_pid++;
  if (parent != NULL)
    {
      space->nmodules = parent->nmodules;
      space->modules
	  = copy (parent->modules, parent->nmodules * sizeof (struct module));
    }
  return loader->spaces[pid] = space;
}

static void
take_mmap (struct space *space, Dwfl_Mapping *mapping)
{
  mapping->name = xstrdup (mapping->name ?: "");
  if (mapping->build_id != NULL)
    mapping->build_id = copy (mapping->build_id, mapping->build_id_len);
  const struct file *file
      = mapping->flags & DWFL_MAPPING_EXEC ? file_get (mapping->name) : NULL;
  if (file == NULL)
    return;
  space->modules = xrealloc (space->modules,
			     (space->nmodules + 1) * sizeof (struct module));
  space->modules[space->nmodules++]
      = (struct module){ file,
			 mapping->start - mapping->offset - file->text_shift };
}

static void
take_sample (struct recording *recording, struct step *step)
{
  /* Where DWARF's registers are among those that perf records.  */
  static const uint8_t places[DWARF_REGS]
      = { 0, 3, 2, 1, 4, 5, 6, 7, 12, 13, 14, 15, 16, 17, 18, 19, 8 };
  Dwfl_Perf_Sample *user = &step->event.sample.user;
  if (user->regs_mask != PERF_DEFAULT_MASK)
    error_exit (0, "the recording is not of perf's default x86_64 registers");
  user->regs = copy (user->regs, user->n_regs * sizeof *user->regs);
  user->pid = user->tid = step->space->pid;
  step->regs = xmalloc (DWARF_REGS * sizeof *step->regs);
  for (size_t i = 0; i < DWARF_REGS; i++)
    step->regs[i] = user->regs[places[i]];

  recording->nsamples++;
  recording->nsampled_spaces += !step->space->sampled;
  step->space->sampled = true;
}

/* Complete STEP from its event.  Returns false if it is of no use.  */
static bool
take_event (struct loader *loader, struct step *step)
{
  struct event *event = &step->event;
  if (event->pid <= 0 || event->pid >= PID_LIMIT)
    return false;
  struct space *space = loader->spaces[event->pid];
  if (event->type == EVENT_FORK)
    {
      step->parent = loader->spaces[event->parent.pid % PID_LIMIT];
      if (event->pid == event->parent.pid || step->parent == NULL)
	return false;
      space = new_space (loader, event->pid, step->parent);
    }
  else if (space == NULL
	   || (event->type == EVENT_COMM && event->comm.exec
	       && space->sampled))
    space = new_space (loader, event->pid, NULL);
  step->space = space;
  step->nmodules = space->nmodules;

  switch (event->type)
    {
    case EVENT_SAMPLE:
      if (event->sample.user.n_regs == 0)
	return false;
      take_sample (&loader->recording, step);
      return true;
    case EVENT_MMAP:
      take_mmap (space, &event->mmap);
      return true;
    case EVENT_COMM:
      event->comm.name = xstrdup (event->comm.name);
      if (event->comm.exec)
	space->nmodules = 0;
      return true;
    case EVENT_EXIT:
      return event->pid == event->tid && !space->sampled;
    default:
      return event->type == EVENT_FORK;
    }
}

static const unsigned char *
map_file (const char *path)
{
  struct stat st;
  void *data = MAP_FAILED;
  int fd = open (path, O_RDONLY);
  if (fd >= 0 && fstat (fd, &st) == 0)
    data
	= mmap (NULL, st.st_size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
  if (data == MAP_FAILED)
    error_exit (errno, "cannot read %s", path);
  close (fd);
  if (memcmp (data, "PERFILE2", 8) != 0)
    error_exit (0, "%s is not perf.data", path);
  return data;
}

/* The benchmark records one event, with no compression, so the header only has
   to give that event's description and the place of the data.  */
struct recording
recording_load (const char *path, pid_t first_pid)
{
  const unsigned char *file = map_file (path);
  const unsigned char *attr = file + load64 (file + 24, false);
  const unsigned char *next = file + load64 (file + 40, false);
  const unsigned char *end = next + load64 (file + 48, false);
  static const struct counter counter;
  struct perf_layout layout;
  perf_layout_init (&layout, attr, load32 (attr + 4, false), false);
  layout.counter = &counter;

  struct order order = { .count = 0 };
  for (size_t size; next < end; next += size)
    {
      size = load16 (next + 6, false);
      if (load32 (next, false) <= RECORD_MMAP2)
	order_push (&order, (struct order_entry){
				.time = perf_record_time (&layout, next, size),
				.record = next,
				.size = size });
    }

  struct loader loader = {
    .recording.steps = xcalloc (order.count, sizeof (struct step)),
    .spaces = xcalloc (PID_LIMIT, sizeof (struct space *)),
    .next_pid = first_pid,
  };
  struct scratch scratch;
  for (struct order_entry entry; order_pop (&order, UINT64_MAX, &entry);)
    {
      struct step *step = &loader.recording.steps[loader.recording.nsteps];
      if (!perf_record_decode (&layout, entry.record, entry.size, &scratch,
			       &step->event))
	error_exit (0, "%s is damaged", path);
      loader.recording.nsteps += take_event (&loader, step);
    }
  order_free (&order);
  free (loader.spaces);
  return loader.recording;
}
