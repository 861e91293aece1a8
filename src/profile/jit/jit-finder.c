/* Telling the tracker of the generated code that it meets.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "../common/memory.h"
#include "jit-finder.h"
#include "jit-injected.h"

/* A running process's code is read in aligned pieces of this size, which are
   compared with its memory again after this long.  */
#define PIECE 4096
#define CHECK_INTERVAL (250 * MILLISECOND)

/* The tracker forgets the code of a process once it has been given this much.
   Each range costs it about so much more than its bytes.  */
#define MAX_REPORTED (64 << 20)
#define RANGE_OVERHEAD 2048

/* One address that the tracker has asked about.  */
struct query
{
  struct jit_process *process;
  const struct runtime *runtime;
  GElf_Half machine;
  Dwfl *dwfl;
  Dwarf_Addr address;
};

static void
report (const struct query *q, Dwfl_Code *code)
{
  if (code->name != NULL && code->name[0] == '\0')
    code->name = NULL;
  if (code->name != NULL && q->runtime->describe != NULL)
    q->runtime->describe (q->machine, q->address, code);
  code->size = sizeof *code;
  if (dwfl_report_code (q->dwfl, code) != 0)
    memory_check_errno ();
  q->process->reported
      += RANGE_OVERHEAD + code->eh_frame_size
	 + (code->bytes != NULL ? code->end - code->start : 0);
}

static Dwfl_Code
code_of (const struct jit_range *range)
{
  return (Dwfl_Code){ .start = range->start,
		      .end = range->last + 1,
		      .whole = range->entry != range->start ? range->entry : 0,
		      .name = range->name };
}

static bool
open_injected (const struct jit_finder *finder, const struct jit_range *range,
	       struct jit_injected *file, Dwfl_Code *code)
{
  return jit_injected_begin (file,
			     jit_file_find (&finder->places, 0, range->name),
			     range->entry, code);
}

static void
from_injected (const struct jit_finder *finder, const struct query *q,
	       const struct jit_range *range)
{
  struct jit_injected file;
  Dwfl_Code code;
  if (open_injected (finder, range, &file, &code) && q->address < code.end)
    {
      clip_code (&code, range->start, range->last + 1);
      report (q, &code);
    }
  jit_injected_end (&file);
}

static void
from_dump (const struct query *q, struct jit_dump *dump,
	   const struct jit_range *range)
{
  Dwfl_Code code = code_of (range);
  void *table = jit_dump_code (dump, range, &code);
  report (q, &code);
  free (table);
}

/* Return whether the memory of Q's process shows KNOWN to be out of date.  */
static bool
has_changed (const struct query *q, const Dwfl_Code *known)
{
  char bytes[PIECE];
  size_t size = known->end - known->start;
  return (known->bytes != NULL && size <= PIECE
	  && runtime_read (&q->process->running, known->start, bytes, size)
	  && memcmp (bytes, known->bytes, size) != 0);
}

static Dwarf_Addr
piece_of (const struct query *q)
{
  return q->address & -(Dwarf_Addr) PIECE;
}

/* Report CODE, or its piece for Q, with the bytes that are in memory.  */
static void
from_memory (const struct query *q, Dwfl_Code code)
{
  char bytes[PIECE];
  if (code.end - code.start > PIECE)
    clip_code (&code, piece_of (q), piece_of (q) + PIECE);
  if (runtime_read (&q->process->running, code.start, bytes,
		    code.end - code.start))
    code.bytes = bytes;
  else
    code.frame = DWFL_CODE_UNKNOWN;
  if (code.bytes != NULL || code.name != NULL)
    report (q, &code);
}

/* Returns whether the runtime has told what is there, even if that is nothing.
 */
static bool
from_runtime (const struct query *q)
{
  Dwfl_Code code;
  if (q->process->running.pid == 0 || q->runtime->locate == NULL
      || !q->runtime->locate (&q->process->running, q->address, &code))
    return false;
  if (code.end != 0)
    {
      q->process->updates++;
      from_memory (q, code);
    }
  return true;
}

/* Report the memory around an address that no function is known to have.  */
static void
from_gap (const struct query *q)
{
  Dwfl_Mapping_Info mapping = { .size = sizeof mapping };
  if (dwfl_mapping_info (q->dwfl, q->address, &mapping) != 0)
    return;
  Dwfl_Code code = { .start = MAX (mapping.start, piece_of (q)),
		     .end = MIN (mapping.end, piece_of (q) + PIECE) };
  jit_map_gap (q->process->saved, q->address, &code.start, &code.end);
  jit_map_gap (q->process->reader.map, q->address, &code.start, &code.end);
  from_memory (q, code);
}

static const struct runtime *
runtime_of (const struct jit_finder *finder, struct jit_process *process,
	    Dwfl *dwfl)
{
  if (process->runtime == 0 || runtimes[process->runtime]->hosts_others)
    process->runtime = runtime_of_process (finder->setup->gaps, dwfl);
  return runtimes[process->runtime];
}

void
jit_use_memory (struct jit_process *process, const struct event *sample)
{
  process->running.pid = process->pid;
  process->check_time = sample->time;
}

void
jit_find_code (const struct jit_finder *finder, struct jit_process *process,
	       const struct event *sample, Dwfl *dwfl, Dwarf_Addr address,
	       const Dwfl_Code *known)
{
  process->running.dwfl = dwfl;
  process->running.tid = sample->tid;

  struct jit_process *owner = process;
  const struct jit_range *range = find_range (&owner, address);
  if (range == NULL && process->running.pid == 0)
    return;

  struct query q = { process, runtime_of (finder, process, dwfl),
		     sample->sample.user.machine, dwfl, address };
  bool saved = range != NULL && is_saved (owner, range);
  if ((known != NULL && (saved || !has_changed (&q, known)))
      || from_runtime (&q))
    return;

  if (range == NULL)
    from_gap (&q);
  else if (!saved)
    from_memory (&q, code_of (range));
  else if (is_injected (owner, range))
    from_injected (finder, &q, range);
  else
    from_dump (&q, owner->dump, range);
}

void
jit_age_code (struct jit_process *process, const struct event *sample,
	      Dwfl *dwfl)
{
  if (process->reported > MAX_REPORTED)
    {
      dwfl_forget_code (dwfl, 0, UINT64_MAX);
      process->reported = 0;
    }
  if (process->check_time != 0
      && sample->time > process->check_time + CHECK_INTERVAL)
    {
      dwfl_recheck_code (dwfl);
      jit_use_memory (process, sample);
    }
}

char *
jit_find_line (const struct jit_finder *finder, struct jit_process *process,
	       Dwfl *dwfl, Dwarf_Addr address, uint32_t *line)
{
  struct jit_process *owner = process;
  const struct jit_range *range = find_range (&owner, address);
  if (range == NULL || !is_saved (owner, range))
    return NULL;

  uint64_t offset = address - range->entry;
  if (!is_injected (owner, range))
    {
      const struct runtime *runtime = runtime_of (finder, process, dwfl);
      char *file = runtime->source_file != NULL
		       ? runtime->source_file (range->name)
		       : NULL;
      const char *source = jit_dump_line (owner->dump, range, file,
					  offset + runtime->line_bias, line);
      char *copy = source != NULL ? xstrdup (source) : NULL;
      free (file);
      return copy;
    }

  struct jit_injected file;
  Dwfl_Code code;
  const char *source = open_injected (finder, range, &file, &code)
			   ? jit_injected_line (&file, offset, line)
			   : NULL;
  char *copy = source != NULL ? xstrdup (source) : NULL;
  jit_injected_end (&file);
  return copy;
}
