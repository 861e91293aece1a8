/* Catching up with the files in which a process names its code.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <sys/stat.h>
#include <system.h>
#include "../common/clock.h"
#include "../common/dates.h"
#include "jit-look.h"

/* An open map outlasts its container.  Others are opened for each look.  */
#define MAX_OPEN_FILES 16

/* How long, in nanoseconds of the recording, to wait for the next look at a
   map that is not open.  An open one needs no such wait.  */
#define REOPEN_INTERVAL (20 * MILLISECOND)

void
jit_close_map (struct jit *jit, struct jit_process *process)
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

int64_t
jit_running_since (const struct writer_setup *setup, pid_t pid, uint64_t time)
{
  int64_t started = setup->live ? date_of_process (pid) : 0;
  int64_t seen = started == 0 ? 0 : date_at_latest (setup->clock, time);
  return seen == 0 || started <= seen ? started : 0;
}

static void
open_file (struct jit *jit, struct jit_process *process)
{
  int64_t started
      = jit_running_since (jit->setup, process->pid, process->look_time);
  process->fd = jit_file_open (process->pid, started != 0);
  if (process->fd < 0)
    return;
  jit->open_files++;
  if (process->born == 0)
    process->born = started ?: birth_date (jit->setup, process);
}

void
jit_look_at_map (struct jit *jit, struct jit_process *process, uint64_t time)
{
  uint64_t interval = process->fd < 0 ? REOPEN_INTERVAL : 1;
  if (!(jit->setup->this_machine || jit->setup->live) || process->ended
      || process->reader.too_large
      || (process->looked
	  && (time - process->look_time < interval
	      || time < process->seen_until)))
    return;
  process->looked = true;
  process->look_time = time;
  /* One look does for a whole batch of samples.  */
  if (jit->setup->live && jit->setup->clock == CLOCK_MONOTONIC)
    process->seen_until = clock_ns (CLOCK_MONOTONIC);

  if (process->fd < 0)
    open_file (jit, process);
  if (process->fd < 0)
    return;

  struct stat st = { 0 };
  if (fstat (process->fd, &st) == 0)
    process->updates
	+= jit_reader_update (&process->reader, dwfl_of (jit, process),
			      process->fd, &st, process->pid, process->born);
  /* Another file may have replaced one that is deleted.  */
  if (st.st_nlink == 0 || jit->open_files > MAX_OPEN_FILES)
    jit_close_map (jit, process);
}

const char *
jit_find_name (struct jit_process *process, Dwfl *dwfl, uint64_t address,
	       bool growing, uint64_t *offset)
{
  for (struct jit_process *p = process; !growing && p != NULL;
       p = giver (p, address))
    {
      const char *name = jit_reader_last (&p->reader, address, offset);
      if (name != NULL)
	return name;
      if (jit_map_find (p->reader.map, address) != NULL)
	break;
    }

  Dwfl_Code code = { .size = sizeof code };
  if (dwfl_code_info (dwfl, address, &code) == 0 && code.name != NULL)
    {
      *offset = address - (code.whole ?: code.start);
      return code.name;
    }
  const struct jit_range *range = find_range (&process, address);
  if (range == NULL || range->name[0] == '\0' || is_injected (process, range))
    return NULL;
  *offset = address - range->entry;
  return range->name;
}

static void
try_question (struct jit *jit, struct jit_process *process, uint32_t index)
{
  const uint64_t *address = intern_key (&process->questions, index);
  struct question *question = intern_value (&process->questions, index);
  uint64_t offset;
  const char *name
      = question->ticket == 0
	    ? NULL
	    : jit_find_name (process, NULL, *address, false, &offset);
  if (name != NULL)
    {
      jit->answer (jit->arg, question->ticket, name);
      question->ticket = 0;
    }
}

/* Bring the jitdump of PROCESS up to TIME.  Some are written long after the
   fact, so on the way name each address by what was there when it was met.  */
static void
look_at_dump (struct jit *jit, struct jit_process *process, uint64_t time)
{
  if (process->dump == NULL || process->ended)
    return;
  Dwfl *dwfl = dwfl_of (jit, process);
  for (; process->answered < process->questions.count; process->answered++)
    {
      const struct question *question
	  = intern_value (&process->questions, process->answered);
      if (!jit_dump_advance (process->dump, process->saved, dwfl,
			     question->time, &process->updates))
	return;
      if (jit_map_find (process->saved,
			*(const uint64_t *) intern_key (&process->questions,
							process->answered))
	  != NULL)
	try_question (jit, process, process->answered);
    }
  jit_dump_advance (process->dump, process->saved, dwfl, time,
		    &process->updates);
}

uint64_t
jit_look (struct jit *jit, struct jit_process *process, uint64_t time)
{
  uint64_t updates = 0;
  for (; process != NULL; process = process->parent)
    {
      jit_look_at_map (jit, process, time);
      if (process->dump_time != time)
	look_at_dump (jit, process, time);
      process->dump_time = time;
      updates += process->updates;
    }
  return updates;
}

void
jit_settle_process (struct jit *jit, struct jit_process *process)
{
  if (process->questions.count != 0 || process->references > 1)
    {
      for (struct jit_process *p = process; p != NULL; p = p->parent)
	{
	  p->looked = false;
	  p->dump_time = 0;
	}
      jit_look (jit, process, jit->now);
    }
  for (uint32_t i = 0; i < process->questions.count; i++)
    try_question (jit, process, i);
  intern_clear (&process->questions);
  process->answered = 0;

  if (process->reader.stale && process->version != 0 && !process->warned)
    error (0, 0,
	   _("/tmp/perf-%d.map is older than its process, and was not used"),
	   (int) process->pid);
  process->warned |= process->reader.stale && process->version != 0;
}
