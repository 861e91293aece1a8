/* Having the kernel copy the whole stack with each sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libeu.h"
#include "system.h"
#include "../common/host.h"
#include "bpf-call.h"
#include "bpf-copy.h"
#include "bpf-program.h"
#include "btf.h"
#include "go-tls.h"

enum
{
  MIN_BUFFER = 2 << 20,
  MAX_BUFFER = 64 << 20,
  MAX_BUFFERS = 512 << 20,
  /* A buffer holds the deepest stacks for about 4 ms.  The kernel clears all
     of it before sampling can start.  */
  BUFFER_PER_HERTZ = MAX_DEEP_COPY / 256,
  MAX_HINTS = 8192,
  REGION_SIZE = 1 << HINT_SHIFT,
  /* Any sample is longer.  */
  MAX_NOTE = sizeof (struct perf_event_header) + 5 * 8 + 8,
};

struct bpf_copy
{
  struct completer completer;
  struct program_setup setup;
  int program;
  char *buffers;
  size_t n_cpus;
  Dwfl_Other_Stacks others; /* Of the last sample.  */
  Dwfl_Stack_Copy other_copies[PARTS - 1];
  struct reader
  {
    struct stack_copy *noted; /* For the next record.  */
    uint64_t screened;	      /* The position of that, or of the next.  */
    uint64_t released;
  } readers[];
};

/* Return the size of a buffer with all that goes with it.  */
static size_t
stride (const struct bpf_copy *copy)
{
  return (sizeof (struct copy_buffer) + copy->setup.buffer_size
	  + sizeof (struct stack_copy) + (size_t) MAX_CHUNKS * CHUNK);
}

static struct copy_buffer *
buffer_of (const struct bpf_copy *copy, size_t cpu)
{
  return (void *) (copy->buffers + cpu * stride (copy));
}

static bool
screen (struct completer *completer, int cpu,
	const struct perf_event_header *record, void **attachment)
{
  struct bpf_copy *copy = (struct bpf_copy *) completer;
  struct reader *reader = &copy->readers[cpu];
  bool is_sample = record->type == PERF_RECORD_SAMPLE;
  bool is_note = is_sample && record->size <= MAX_NOTE;
  uint32_t offset = 0;
  if (is_note)
    memcpy (&offset, (const char *) record + record->size - 4, 4);
  if (offset == NOTE_WAKEUP
      || !(is_sample || record->type == PERF_RECORD_LOST))
    return !is_note;

  /* Only a sample takes the noted copy.  Otherwise its sample was lost.  */
  if (reader->noted != NULL)
    reader->screened = reader->noted->next;
  *attachment = reader->noted;
  reader->noted
      = is_note ? (void *) (buffer_of (copy, cpu)->copies + offset) : NULL;
  return !is_note;
}

/* Return PART of STACK, up to the last of its chunks that was read.  */
static Dwfl_Stack_Copy
take_part (struct stack_copy *stack, int part)
{
  const struct copy_part *wanted = &stack->parts[part];
  size_t first = part > 0 ? stack->parts[part - 1].end : 0;
  size_t end = MIN (wanted->end, MAX_CHUNKS);
  while (end > first && stack->unread[end - 1] != 0)
    end--;
  if (end <= first)
    return (Dwfl_Stack_Copy){ .start = wanted->sp };

  /* A page that is swapped out leaves a hole too.  Zeros there would pass for
     the end of the stack.  */
  for (size_t i = first; i < end; i++)
    if (stack->unread[i] != 0)
      memset (stack->chunks + i * CHUNK, 0xa5, CHUNK);
  size_t skip = wanted->sp % CHUNK;
  return (Dwfl_Stack_Copy){ wanted->sp, stack->chunks + first * CHUNK + skip,
			    MIN (wanted->size, (end - first) * CHUNK - skip) };
}

/* Return the parts of STACK but for OWN, as far as they fit in ROOM.  */
static Dwfl_Other_Stacks *
take_others (struct bpf_copy *copy, struct stack_copy *stack, int own,
	     size_t room)
{
  size_t count = 0;
  for (int part = 0; part < PARTS; part++)
    if (part != own && stack->parts[part].size != 0)
      {
	Dwfl_Stack_Copy *other = &copy->other_copies[count++];
	*other = take_part (stack, part);
	other->size = MIN (other->size, room);
	room -= other->size;
      }
  if (count == 0)
    return NULL;
  copy->others = (Dwfl_Other_Stacks){ .size = sizeof copy->others,
				      .copies = copy->other_copies,
				      .n_copies = count,
				      .goroutine_sp = stack->goroutine_sp,
				      .goroutine_pc = stack->goroutine_pc,
				      .system_sp = stack->system_sp };
  return &copy->others;
}

static void
capture (struct completer *completer, struct event *event,
	 struct capture *capture)
{
  struct sample *sample = &event->sample;
  struct stack_copy *stack = capture->attachment;
  sample->deep.no_room = stack == NULL;
  if (stack == NULL || sample->user.n_regs == 0)
    return;
  int part = stack->parts[PART_SIGNAL].size != 0 ? PART_SIGNAL : PART_MAIN;
  size_t asked = stack->parts[part].size;
  Dwfl_Stack_Copy own = take_part (stack, part);
  if (own.start != sample_sp (&sample->user) || own.size == 0)
    return;

  size_t most = capture->room + CREDIT_PER_SAMPLE;
  bool guessed = stack->guessed && part == PART_MAIN;
  sample->user.stack = own.bytes;
  sample->user.stack_size = MIN (own.size, most);
  sample->short_copy = own.size < asked;
  sample->deep
      = (struct deep_copy){ stack->process,
			    guessed && own.size <= most ? asked : 0,
			    take_others ((struct bpf_copy *) completer, stack,
					 part, most - sample->user.stack_size),
			    own.size > most };
  /* Get a hint before many more copies are made without.  */
  capture->urgent = guessed && asked == MAX_DEEP_COPY;
}

static void
release (struct completer *completer)
{
  struct bpf_copy *copy = (struct bpf_copy *) completer;
  for (size_t cpu = 0; cpu < copy->n_cpus; cpu++)
    {
      struct reader *reader = &copy->readers[cpu];
      /* Release: we have read the copies before the program reuses them.  */
      if (reader->released != reader->screened)
	__atomic_store_n (&buffer_of (copy, cpu)->tail,
			  (uint32_t) reader->screened, __ATOMIC_RELEASE);
      reader->released = reader->screened;
    }
}

/* Return how much should have been copied for STACK.  */
static size_t
size_needed (const struct stack *stack)
{
  const struct sample *sample = &stack->event->sample;
  size_t asked = sample->deep.size;
  Dwarf_Addr sp = stack->details[0].sp;
  size_t last = stack->depth - 1;
  if (stack->stop == DWFL_STOP_TRUNCATED && !sample->short_copy
      && stack->details[last].sp - sp <= asked + END_MARGIN)
    return MAX_DEEP_COPY;
  if (stack->stop == DWFL_STOP_TOO_DEEP)
    return asked;

  /* It may go on in another stack.  */
  while (stack->details[last].sp - sp > asked)
    last--;
  /* Other small stacks may start in the same region.  */
  size_t least = 2 * REGION_SIZE - sp % REGION_SIZE;
  size_t needed = MAX (stack->details[last].sp - sp + END_MARGIN, least);
  return needed + REGION_SIZE < asked ? needed : asked;
}

/* Nothing is added here.  Just tell the program if it copied too little for
   STACK, or far too much, or did not find its goroutine.  */
static size_t
complete (struct completer *completer, const struct stack *stack,
	  Dwarf_Addr *pcs __attribute__ ((unused)), Dwfl_Frame_Detail *details,
	  size_t max __attribute__ ((unused)))
{
  const struct deep_copy *deep = &stack->event->sample.deep;
  int hints = ((struct bpf_copy *) completer)->setup.hints;
  int64_t go_tls;
  if (deep->process != 0 && deep->others == NULL
      && go_tls_offset (stack, &go_tls))
    map_set (hints, &(struct hint_key){ deep->process, REGION_GO_TLS },
	     &go_tls);

  size_t size = deep->size != 0 ? size_needed (stack) : 0;
  if (size != deep->size)
    {
      struct hint_key key = { deep->process, details[0].sp >> HINT_SHIFT };
      uint64_t end = details[0].sp + size;
      /* No stack pointer of the region may find the end too far away.  */
      end = MIN (end, (key.region << HINT_SHIFT) + MAX_DEEP_COPY);
      map_set (hints, &key, &end);
    }
  return 0;
}

static void
free_copy (struct completer *completer)
{
  struct bpf_copy *copy = (struct bpf_copy *) completer;
  int cause = errno;
  if (copy->buffers != MAP_FAILED)
    munmap (copy->buffers, copy->n_cpus * stride (copy));
  const int fds[] = { copy->program, copy->setup.buffers, copy->setup.outputs,
		      copy->setup.hints };
  for (size_t i = 0; i < sizeof fds / sizeof *fds; i++)
    if (fds[i] >= 0)
      close (fds[i]);
  free (copy);
  errno = cause;
}

static bool
make_maps (struct bpf_copy *copy, uint64_t frequency)
{
  struct program_setup *setup = &copy->setup;
  setup->outputs = map_new (BPF_MAP_TYPE_PERF_EVENT_ARRAY, 4, 4,
			    copy->n_cpus * OUTPUTS, 0);
  if (setup->outputs < 0)
    return false;
  setup->hints = map_new (BPF_MAP_TYPE_LRU_HASH, sizeof (struct hint_key), 8,
			  MAX_HINTS + copy->n_cpus * 128, 0);
  if (setup->hints < 0)
    return false;

  size_t size = 2 * MIN_BUFFER;
  while (size < MIN (frequency * BUFFER_PER_HERTZ, MAX_BUFFER))
    size *= 2;
  while (size > MIN_BUFFER && size > MAX_BUFFERS / copy->n_cpus)
    size /= 2;
  /* Older kernels allow a value only 4 MiB.  */
  for (; setup->buffers < 0 && size >= MIN_BUFFER; size /= 2)
    {
      setup->buffer_size = size;
      setup->buffers = map_new (BPF_MAP_TYPE_ARRAY, 4, stride (copy),
				copy->n_cpus, MAP_MAPPABLE);
    }
  if (setup->buffers >= 0)
    copy->buffers
	= mmap (NULL, copy->n_cpus * stride (copy), PROT_READ | PROT_WRITE,
		MAP_SHARED, setup->buffers, 0);
  return copy->buffers != MAP_FAILED;
}

static bool
find_offsets (struct program_setup *setup)
{
  struct btf *btf = btf_open ();
  if (btf == NULL)
    return false;
  setup->regs_sp = btf_offset (btf, "pt_regs.sp");
  setup->task_mm = btf_offset (btf, "task_struct.mm");
  setup->task_thread_pointer = btf_offset (
      btf, HOST_MACHINE == EM_AARCH64 ? "task_struct.thread.uw.tp_value"
				      : "task_struct.thread.fsbase");
  setup->task_signal_stack = btf_offset (btf, "task_struct.sas_ss_sp");
  setup->task_signal_stack_size = btf_offset (btf, "task_struct.sas_ss_size");
  setup->mm_start_stack = btf_offset (btf, "mm_struct.start_stack");
  btf_close (btf);
  errno = ENODATA;
  return (setup->regs_sp >= 0 && setup->task_mm >= 0
	  && setup->task_signal_stack >= 0
	  && setup->task_signal_stack_size >= 0
	  && setup->task_thread_pointer >= 0 && setup->mm_start_stack >= 0);
}

static bool
load_program (struct bpf_copy *copy)
{
  struct bpf_insn code[MAX_PROGRAM];
  copy->program = program_load (BPF_PROG_TYPE_PERF_EVENT, "eu_stack_copy",
				code, assemble_program (&copy->setup, code));
  return copy->program >= 0;
}

struct completer *
bpf_copy_new (size_t n_cpus, uint64_t frequency, const char **step)
{
  struct bpf_copy *copy
      = xcalloc (1, sizeof *copy + n_cpus * sizeof (struct reader));
  *copy = (struct bpf_copy){
    .completer = { .screen = screen,
		   .capture = capture,
		   .release = release,
		   .complete = complete,
		   .free = free_copy },
    .setup = { .buffers = -1, .outputs = -1, .hints = -1 },
    .program = -1,
    .buffers = MAP_FAILED,
    .n_cpus = n_cpus,
  };

  if (!make_maps (copy, frequency))
    *step = _("cannot make a map");
  else if (!find_offsets (&copy->setup))
    *step = _("cannot use " BTF_PATH);
  else if (!load_program (copy))
    *step = _("cannot load the program, which needs Linux 5.15");
  else
    {
      for (size_t cpu = 0; cpu < n_cpus; cpu++)
	buffer_of (copy, cpu)->credit = MAX_CREDIT;
      return &copy->completer;
    }
  free_copy (&copy->completer);
  return NULL;
}

int
bpf_copy_connect (struct completer *completer, int cpu, int notes, int wakeups)
{
  int map = ((struct bpf_copy *) completer)->setup.outputs;
  return (map_set (map, &(int){ cpu * OUTPUTS + OUTPUT_NOTES }, &notes)
	      ?: map_set (map, &(int){ cpu * OUTPUTS + OUTPUT_WAKEUPS },
			  &wakeups));
}

int
bpf_copy_attach (struct completer *completer, int event)
{
  int program = ((struct bpf_copy *) completer)->program;
  return ioctl (event, PERF_EVENT_IOC_SET_BPF, program) == 0 ? 0 : errno;
}

void
bpf_copy_thin (struct completer *completer, unsigned int factor)
{
  struct bpf_copy *copy = (struct bpf_copy *) completer;
  for (size_t cpu = 0; cpu < copy->n_cpus; cpu++)
    __atomic_store_n (&buffer_of (copy, cpu)->thinning, factor - 1,
		      __ATOMIC_RELAXED);
}

uint64_t
bpf_copy_dropped (struct completer *completer)
{
  struct bpf_copy *copy = (struct bpf_copy *) completer;
  uint64_t dropped = 0;
  for (size_t cpu = 0; cpu < copy->n_cpus; cpu++)
    dropped += buffer_of (copy, cpu)->dropped;
  return dropped;
}
