/* Decoding the records that the kernel writes for perf_event_open.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <system.h>
#include "../common/clock.h"
#include "perf-record.h"

/* Bits of sample_type.  The fields that follow the stack copy are unused.  */
enum
{
  HAS_IP = 1 << 0,
  HAS_TID = 1 << 1,
  HAS_TIME = 1 << 2,
  HAS_ADDR = 1 << 3,
  HAS_READ = 1 << 4,
  HAS_CALLCHAIN = 1 << 5,
  HAS_ID = 1 << 6,
  HAS_CPU = 1 << 7,
  HAS_PERIOD = 1 << 8,
  HAS_STREAM_ID = 1 << 9,
  HAS_RAW = 1 << 10,
  HAS_BRANCH_STACK = 1 << 11,
  HAS_REGS_USER = 1 << 12,
  HAS_STACK_USER = 1 << 13,
  HAS_IDENTIFIER = 1 << 16,

  /* What sample_id_all appends to other records.  */
  AFTER_TIME = HAS_ID | HAS_STREAM_ID | HAS_CPU | HAS_IDENTIFIER,
  TRAILER = HAS_TID | HAS_TIME | AFTER_TIME,
};

/* Bits of read_format and of branch_sample_type.  */
enum
{
  READ_TIMES = 1 << 0 | 1 << 1,
  READ_ID = 1 << 2,
  READ_GROUP = 1 << 3,
  READ_LOST = 1 << 4,

  BRANCH_CALL_STACK = 1 << 11,
  BRANCH_HW_INDEX = 1 << 17,
  BRANCH_COUNTERS = 1 << 19,
};

/* Values of config.  */
enum
{
  HARDWARE_CYCLES = 0,
  HARDWARE_REF_CYCLES = 9,
  SOFTWARE_TASK_CLOCK = 1,
  SOFTWARE_CONTEXT_SWITCHES = 3,
};

/* Bits of a layout's EXCLUDED.  */
enum
{
  EXCLUDE_USER = 1 << 0,
  EXCLUDE_KERNEL = 1 << 1,
  EXCLUDE_HYPERVISOR = 1 << 2,
};

#define MMAP2_PROT_EXEC 4
#define MMAP2_MAP_SHARED 1

/* Return how many of the 8-byte FIELDS are among those in PRESENT.  */
static size_t
words (uint64_t present, uint64_t fields)
{
  size_t count = 0;
  for (present &= fields; present != 0; present &= present - 1)
    count++;
  return count;
}

/* Return bit-field number BIT of an attribute.  Big-endian compilers fill
   each byte from the top.  */
static bool
attr_flag (const unsigned char *attr, unsigned int bit, bool swap)
{
  bool big_endian = (BYTE_ORDER == BIG_ENDIAN) != swap;
  return (attr[40 + bit / 8] >> (big_endian ? 7 - bit % 8 : bit % 8)) & 1;
}

void
perf_layout_init (struct perf_layout *layout, const void *attr, size_t size,
		  bool swap)
{
  unsigned char known[96] = { 0 };
  memcpy (known, attr, MIN (size, sizeof known));
  *layout = (struct perf_layout){
    .swap = swap,
    .type = load32 (known, swap),
    .config = load64 (known + 8, swap),
    .period = load64 (known + 16, swap),
    .sample_type = load64 (known + 24, swap),
    .read_format = load64 (known + 32, swap),
    .inherit = attr_flag (known, 1, swap),
    .frequency = attr_flag (known, 10, swap),
    .excluded = (attr_flag (known, 4, swap) * EXCLUDE_USER
		 | attr_flag (known, 5, swap) * EXCLUDE_KERNEL
		 | attr_flag (known, 6, swap) * EXCLUDE_HYPERVISOR),
    .switches = attr_flag (known, 26, swap),
    .no_user_chain = attr_flag (known, 22, swap),
    .build_ids = attr_flag (known, 34, swap),
    .sample_id_all = attr_flag (known, 18, swap),
    .clock
    = (attr_flag (known, 25, swap) ? (clockid_t) load32 (known + 92, swap)
				   : PERF_OWN_CLOCK),
    .branch_sample_type = load64 (known + 72, swap),
    .regs_mask = load64 (known + 80, swap),
  };
}

void
perf_layout_describe (const struct perf_layout *layout,
		      struct counter *counter)
{
  /* The top half may name a kind of core.  */
  uint32_t config = layout->config;
  counter->nanoseconds = (layout->type == TYPE_SOFTWARE
			  && layout->config <= SOFTWARE_TASK_CLOCK);
  counter->timelike
      = (counter->nanoseconds
	 || (layout->type == TYPE_HARDWARE
	     && (config == HARDWARE_CYCLES || config == HARDWARE_REF_CYCLES)));
  counter->user_only = (layout->excluded & EXCLUDE_KERNEL) != 0;
  counter->switches = (layout->type == TYPE_SOFTWARE
		       && layout->config == SOFTWARE_CONTEXT_SWITCHES);
  counter->frequency = layout->frequency ? layout->period : 0;
  if (!layout->frequency)
    counter->period = layout->period;
  else if (counter->nanoseconds && layout->period != 0)
    counter->period = SECOND / layout->period;
}

int
perf_layout_rank (const struct perf_layout *layout)
{
  if (words (layout->sample_type, HAS_REGS_USER | HAS_STACK_USER) == 2)
    return 2;
  return (layout->sample_type & HAS_CALLCHAIN) != 0;
}

/* Return the word of RECORD that in a sample follows the fields in BEFORE,
   and in any other record is followed by those in AFTER.  */
static uint64_t
common_field (const struct perf_layout *layout, const unsigned char *record,
	      size_t size, uint64_t before, uint64_t after)
{
  size_t index;
  size_t count = (size - RECORD_HEADER_SIZE) / 8;
  if (load32 (record, layout->swap) == RECORD_SAMPLE)
    index = words (layout->sample_type, before);
  else if (layout->sample_id_all)
    index = count - 1 - words (layout->sample_type, after);
  else
    return 0;
  if (index >= count)
    return 0;
  return load64 (record + RECORD_HEADER_SIZE + 8 * index, layout->swap);
}

uint64_t
perf_record_time (const struct perf_layout *layout, const void *record,
		  size_t size)
{
  if ((layout->sample_type & HAS_TIME) == 0)
    return 0;
  return common_field (layout, record, size, HAS_IDENTIFIER | HAS_IP | HAS_TID,
		       AFTER_TIME);
}

uint64_t
perf_record_id (const struct perf_layout *layout, const void *record,
		size_t size)
{
  if (layout->sample_type & HAS_IDENTIFIER)
    return common_field (layout, record, size, 0, 0);
  if ((layout->sample_type & HAS_ID) == 0)
    return 0;
  return common_field (layout, record, size,
		       HAS_IP | HAS_TID | HAS_TIME | HAS_ADDR,
		       HAS_STREAM_ID | HAS_CPU);
}

static void
take_task (struct cursor *cursor, struct event *event)
{
  event->pid = (pid_t) take32 (cursor);
  event->tid = (pid_t) take32 (cursor);
}

static void
take_cpu (struct cursor *cursor, struct event *event)
{
  event->cpu = (int) take32 (cursor);
  take32 (cursor);
}

static void
take_counts (struct cursor *cursor, uint64_t format, struct cursor *group)
{
  uint64_t members = format & READ_GROUP ? take64 (cursor) : 1;
  take (cursor, words (format, READ_TIMES), 8);
  *group = *cursor;
  take (cursor, members, 8 + 8 * words (format, READ_ID | READ_LOST));
  bool named = words (format, READ_GROUP | READ_ID) == 2;
  group->left = named ? group->left - cursor->left : 0;
}

bool
perf_record_member (const struct perf_layout *layout, struct cursor *group,
		    uint64_t *id, uint64_t *count)
{
  if (group->left == 0)
    return false;
  *count = take64 (group);
  *id = take64 (group);
  take (group, words (layout->read_format, READ_LOST), 8);
  return true;
}

/* With --call-graph lbr, the branches are the calls that have not returned,
   latest first.  They replace the callers in the user's chain, for which the
   kernel has followed whatever was in the frame pointer.  */
static void
take_branches (struct cursor *cursor, uint64_t type, struct scratch *scratch,
	       struct sample *sample)
{
  uint64_t count = take64 (cursor);
  take (cursor, words (type, BRANCH_HW_INDEX), 8);
  struct cursor branches = *cursor;
  take (cursor, count, type & BRANCH_COUNTERS ? 32 : 24);
  if (!(type & BRANCH_CALL_STACK) || cursor->overrun)
    return;

  uint64_t *chain = scratch->chain + sample->kernel_depth;
  size_t depth = MIN (sample->user_depth, 1);
  for (; count > 0; count--)
    {
      uint64_t from = take64 (&branches);
      uint64_t to = take64 (&branches);
      take64 (&branches);
      if (from > INT64_MAX) /* In the kernel.  */
	continue;
      if (depth == 0)
	chain[depth++] = to;
      chain[depth++] = from;
    }
  sample->user_chain = chain;
  sample->user_depth = depth;
  sample->call_sites = true;
}

static void
take_stack (struct cursor *cursor, struct sample *sample)
{
  uint64_t room = take64 (cursor);
  if (room == 0)
    return;
  sample->user.stack = take (cursor, room, 1);
  uint64_t copied = take64 (cursor);
  sample->user.stack_size = copied;
  sample->short_copy = copied < room;
  if (copied > room)
    cursor->overrun = true;
}

/* Let ADDRESS stand in for the chain that was not recorded in its MODE.  */
static void
use_address (struct sample *sample, const uint64_t *address, int mode)
{
  if (mode == MISC_KERNEL && sample->kernel_depth == 0)
    {
      sample->kernel_chain = address;
      sample->kernel_depth = 1;
      sample->address_only = sample->user_depth == 0;
    }
  else if (mode == MISC_USER && sample->user_depth == 0)
    {
      sample->user_chain = address;
      sample->user_depth = 1;
      sample->address_only = true;
    }
}

static void
decode_sample (const struct perf_layout *layout, struct cursor *cursor,
	       int misc, struct scratch *scratch, struct event *event)
{
  uint64_t type = layout->sample_type;
  struct sample *sample = &event->sample;
  event->type = EVENT_SAMPLE;
  sample->counter = layout->counter;
  sample->period = layout->counter->period != 0 ? layout->counter->period : 1;

  take (cursor, words (type, HAS_IDENTIFIER), 8);
  if (type & HAS_IP)
    scratch->address = take64 (cursor);
  if (type & HAS_TID)
    take_task (cursor, event);
  if (type & HAS_TIME)
    event->time = take64 (cursor);
  take (cursor, words (type, HAS_ADDR | HAS_ID | HAS_STREAM_ID), 8);
  if (type & HAS_CPU)
    take_cpu (cursor, event);
  if (type & HAS_PERIOD)
    sample->period = take64 (cursor);
  scratch->group.left = 0;
  if (type & HAS_READ)
    take_counts (cursor, layout->read_format, &scratch->group);
  if (type & HAS_CALLCHAIN)
    take_chain (cursor, take64 (cursor), scratch, sample);
  if (type & HAS_RAW)
    take (cursor, take32 (cursor), 1);
  if (type & HAS_BRANCH_STACK)
    take_branches (cursor, layout->branch_sample_type, scratch, sample);
  if (type & HAS_REGS_USER)
    sample->user.abi = take64 (cursor);
  if (sample->user.abi != 0)
    take_registers (cursor, layout->regs_mask, scratch, sample);
  if (type & HAS_STACK_USER)
    take_stack (cursor, sample);
  if (type & HAS_IP)
    use_address (sample, &scratch->address, misc & MISC_MODE);
  sample->user_omitted |= layout->no_user_chain && !(type & HAS_REGS_USER);

  if ((misc & MISC_EXACT_IP) && (misc & MISC_MODE) == MISC_USER
      && (type & HAS_IP))
    sample->retired = scratch->address;

  sample->user.size = sizeof sample->user;
  sample->user.pid = event->pid;
  sample->user.tid = event->tid;
  sample->user.machine = layout->machine;
}

static const char *
take_name (struct cursor *cursor, struct scratch *scratch)
{
  return take_text (cursor, cursor->left, scratch->text, sizeof scratch->text);
}

/* Return whether the identity at CURSOR reads as a device, an inode and a
   generation, whose top bits the kernel leaves zero.  A build ID of 20 bytes
   does so once in 2^44.  */
static bool
holds_inode (struct cursor cursor)
{
  uint32_t major = take32 (&cursor);
  uint32_t minor = take32 (&cursor);
  uint64_t inode = take64 (&cursor);
  return (major < 1 << 12 && minor < 1 << 20 && inode != 0
	  && take64 (&cursor) <= UINT32_MAX);
}

/* Take the fields that MMAP2 has more than MMAP.  */
static void
take_identity (const struct perf_layout *layout, struct cursor *cursor,
	       int misc, struct scratch *scratch, Dwfl_Mapping *map)
{
  /* From Linux 5.12 on, the flag could leak from the record of another event
     that asked for build IDs.  But perf also adds them to any recording.  */
  if ((misc & MISC_MMAP_BUILD_ID)
      && (layout->build_ids || !holds_inode (*cursor)))
    {
      const unsigned char *id = take (cursor, 24, 1);
      if (id == NULL)
	return;
      size_t length = id[0];
      map->build_id = memcpy (scratch->build_id, id + 4, 20);
      map->build_id_len = MIN (length, 20);
    }
  else
    {
      map->dev_major = take32 (cursor);
      map->dev_minor = take32 (cursor);
      map->inode = take64 (cursor);
      map->inode_generation = take64 (cursor);
    }
  map->flags = take32 (cursor) & MMAP2_PROT_EXEC ? DWFL_MAPPING_EXEC : 0;
  if (take32 (cursor) & MMAP2_MAP_SHARED)
    map->flags |= DWFL_MAPPING_SHARED;
}

static void
decode_mmap (const struct perf_layout *layout, uint32_t type,
	     struct cursor *cursor, int misc, struct scratch *scratch,
	     struct event *event)
{
  Dwfl_Mapping *map = &event->mmap;
  take_task (cursor, event);
  map->size = sizeof *map;
  map->start = take64 (cursor);
  map->end = map->start + take64 (cursor);
  map->offset = take64 (cursor);
  if (type == RECORD_MMAP2)
    take_identity (layout, cursor, misc, scratch, map);
  else if ((misc & MISC_MMAP_DATA) == 0)
    map->flags = DWFL_MAPPING_EXEC;
  map->name = take_name (cursor, scratch);

  int mode = misc & MISC_MODE;
  if (mode != MISC_KERNEL && mode != MISC_GUEST_KERNEL && event->pid > 0
      && map->start < map->end)
    event->type = EVENT_MMAP;
}

static void
decode_task (uint32_t type, struct cursor *cursor, int misc,
	     struct event *event)
{
  event->pid = (pid_t) take32 (cursor);
  event->parent.pid = (pid_t) take32 (cursor);
  event->tid = (pid_t) take32 (cursor);
  event->parent.tid = (pid_t) take32 (cursor);
  if (type == RECORD_EXIT)
    event->type = EVENT_EXIT;
  /* perf makes up a fork for each process that it finds running, but that
     has long ceased to be a copy of its parent.  */
  else if ((misc & MISC_FORK_EXEC) == 0 || event->pid == event->parent.pid)
    event->type = EVENT_FORK;
}

static void
decode_lost_samples (struct cursor *cursor, int misc, struct scratch *scratch,
		     struct event *event)
{
  uint64_t count = take64 (cursor);
  if (misc & MISC_FILTERED)
    return;
  /* At its end perf asks the kernel for each event's total, and makes up a
     record of that, which has no time.  */
  if (event->time == 0)
    {
      scratch->lost_in_all = count;
      return;
    }
  event->type = EVENT_LOST;
  event->lost = count;
  event->only_samples = true;
}

/* Take what sample_id_all has put at the end of CURSOR's record.  */
static void
take_trailer (uint64_t type, struct cursor *cursor, struct event *event)
{
  size_t size = 8 * words (type, TRAILER);
  if (size > cursor->left)
    {
      cursor->overrun = true;
      return;
    }
  struct cursor trailer = *cursor;
  cursor->left -= size;
  take (&trailer, cursor->left, 1);
  if (type & HAS_TID)
    take_task (&trailer, event);
  if (type & HAS_TIME)
    event->time = take64 (&trailer);
  take (&trailer, words (type, HAS_ID | HAS_STREAM_ID), 8);
  if (type & HAS_CPU)
    take_cpu (&trailer, event);
}

bool
perf_record_decode (const struct perf_layout *layout, const void *record,
		    size_t size, struct scratch *scratch, struct event *event)
{
  const unsigned char *header = record;
  uint32_t type = load32 (header, layout->swap);
  int misc = load16 (header + 4, layout->swap);
  struct cursor cursor = { .next = header + RECORD_HEADER_SIZE,
			   .left = size - RECORD_HEADER_SIZE,
			   .swap = layout->swap };
  /* Compilers copy this in a few moves, and clear it with a slow loop.  */
  static const struct event blank
      = { .type = EVENT_OTHER, .pid = -1, .tid = -1, .cpu = -1 };
  memcpy (event, &blank, sizeof blank);
  scratch->cookie = scratch->lost_in_all = 0;
  if (type != RECORD_SAMPLE && layout->sample_id_all)
    take_trailer (layout->sample_type, &cursor, event);

  switch (type)
    {
    case RECORD_SAMPLE:
      decode_sample (layout, &cursor, misc, scratch, event);
      break;

    case RECORD_MMAP:
    case RECORD_MMAP2:
      decode_mmap (layout, type, &cursor, misc, scratch, event);
      break;

    case RECORD_COMM:
      event->type = EVENT_COMM;
      take_task (&cursor, event);
      event->comm.name = take_name (&cursor, scratch);
      event->comm.exec = (misc & MISC_COMM_EXEC) != 0;
      break;

    case RECORD_FORK:
    case RECORD_EXIT:
      decode_task (type, &cursor, misc, event);
      break;

    case RECORD_LOST:
      take64 (&cursor);
      event->type = EVENT_LOST;
      event->lost = take64 (&cursor);
      break;

    case RECORD_LOST_SAMPLES:
      decode_lost_samples (&cursor, misc, scratch, event);
      break;

    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
      event->type = EVENT_SWITCH;
      if (misc & MISC_SWITCH_OUT)
	event->entered
	    = misc & MISC_SWITCH_PREEMPT ? THREAD_PREEMPTED : THREAD_WAITING;
      break;

    case RECORD_CALLCHAIN_DEFERRED:
      scratch->cookie = take64 (&cursor);
      take_chain (&cursor, take64 (&cursor), scratch, &event->sample);
      break;

    default:
      return true;
    }
  return !cursor.overrun;
}
