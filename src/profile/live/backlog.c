/* The events that have left the rings and wait to be handled.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "libeu.h"
#include "system.h"
#include "../common/clock.h"
#include "../common/host.h"
#include "../complete/completer.h"
#include "backlog.h"
#include "mirror.h"

enum
{
  /* Unwinding is several times faster once its tables are back in the CPU's
     cache, so it is done in large batches.  */
  BATCH = 3 << 20,
  /* Past this the taker is busy elsewhere.  Packing stacks costs time, but
     lets it stay away many times longer.  */
  PACK_FROM = 6 << 20,
  /* Kept for changes, as losing one spoils all later samples.  */
  RESERVE = 2 << 20,
  PREFETCH = 6 << 10,
  MAX_PARKED = 512 << 20,
};

/* An entry in a buffer, followed by all that it points to.  */
struct item
{
  size_t size;
  bool packed;
  struct entry entry;
};

struct buffer
{
  char *bytes;
  size_t used;
};

/* A buffer that was taken out of use before it could overflow.  */
struct parked
{
  STAILQ_ENTRY (parked) link;
  struct buffer buffer;
};

/* The two buffers are swapped for each batch.  Both are always filled from
   the start, so their far ends are only ever touched in a stall.  */
struct backlog
{
  size_t capacity;

  pthread_mutex_t lock;
  pthread_cond_t offered;
  struct buffer filling;
  char *adder_mirror;
  bool ready;
  bool closed;
  size_t parked_bytes; /* Only the taker changes this.  */

  /* These are the taker's own.  */
  STAILQ_HEAD (, parked) parked; /* Older than FILLING, oldest first.  */
  struct buffer batch;
  size_t position;
  char *taker_mirror;
  char *stack;
  char *late_stack;
};

struct backlog *
backlog_new (size_t capacity)
{
  struct backlog *backlog = xmalloc (sizeof *backlog);
  *backlog = (struct backlog){
    .capacity = capacity,
    .filling.bytes = xmalloc (capacity),
    .batch.bytes = xmalloc (capacity),
    .adder_mirror = xcalloc (1, MIRROR_SIZE),
    .taker_mirror = xcalloc (1, MIRROR_SIZE),
    .stack = xmalloc (MAX_DEEP_COPY),
    .late_stack = xmalloc (MAX_DEEP_COPY),
  };
  STAILQ_INIT (&backlog->parked);
  pthread_mutex_init (&backlog->lock, NULL);
  pthread_condattr_t attr;
  pthread_condattr_init (&attr);
  pthread_condattr_setclock (&attr, CLOCK_MONOTONIC);
  pthread_cond_init (&backlog->offered, &attr);
  pthread_condattr_destroy (&attr);
  return backlog;
}

void
backlog_free (struct backlog *backlog)
{
  pthread_cond_destroy (&backlog->offered);
  pthread_mutex_destroy (&backlog->lock);
  free (backlog->filling.bytes);
  free (backlog->batch.bytes);
  free (backlog->adder_mirror);
  free (backlog->taker_mirror);
  free (backlog->stack);
  free (backlog->late_stack);
  free (backlog);
}

static size_t
aligned (size_t size)
{
  return (size + 7) & ~(size_t) 7;
}

static size_t
string_size (const char *string)
{
  return string != NULL ? strlen (string) + 1 : 0;
}

static size_t
others_size (const Dwfl_Other_Stacks *others)
{
  size_t size = 0;
  for (size_t i = 0; others != NULL && i < others->n_copies; i++)
    size += (sizeof *others + sizeof *others->copies
	     + aligned (others->copies[i].size));
  return size;
}

/* Return the most that ENTRY can take in a buffer.  */
static size_t
size_bound (const struct entry *entry)
{
  const struct event *event = &entry->event;
  size_t size = sizeof (struct item) + 64; /* For alignment.  */
  if (event->type == EVENT_SAMPLE)
    size += ((event->sample.user.n_regs + event->sample.kernel_depth
	      + event->sample.user_depth)
		 * 8
	     + mirror_bound (event->sample.user.stack_size)
	     + others_size (event->sample.deep.others)
	     + mirror_bound (event->sample.late.size));
  else if (event->type == EVENT_MMAP)
    size += string_size (event->mmap.name);
  else if (event->type == EVENT_COMM)
    size += string_size (event->comm.name);
  return size;
}

static void *
append (struct buffer *buffer, const void *data, size_t size)
{
  if (size == 0)
    return NULL;
  void *copy = memcpy (buffer->bytes + buffer->used, data, size);
  buffer->used += aligned (size);
  return copy;
}

/* Forked processes have their stacks at one address, and threads a power of
   two apart, so spread them over the mirror.  */
static uint64_t
place_of (const struct event *event)
{
  const Dwfl_Perf_Sample *user = &event->sample.user;
  return sample_sp (user) + (uint64_t) event->tid * 5059 * 64;
}

static void *
append_stack (struct backlog *backlog, const struct item *item,
	      const void *stack, size_t size)
{
  struct buffer *buffer = &backlog->filling;
  if (!item->packed || size == 0)
    return append (buffer, stack, size);
  char *packed = buffer->bytes + buffer->used;
  buffer->used += aligned (mirror_pack (backlog->adder_mirror,
					place_of (&item->entry.event), stack,
					size, packed));
  return packed;
}

static Dwfl_Other_Stacks *
append_others (struct buffer *buffer, const Dwfl_Other_Stacks *others)
{
  Dwfl_Other_Stacks *kept = append (buffer, others, sizeof *others);
  Dwfl_Stack_Copy *copies
      = append (buffer, others->copies, others->n_copies * sizeof *copies);
  for (size_t i = 0; i < others->n_copies; i++)
    copies[i].bytes = append (buffer, copies[i].bytes, copies[i].size);
  kept->copies = copies;
  return kept;
}

static void
append_sample (struct backlog *backlog, struct item *item)
{
  struct sample *sample = &item->entry.event.sample;
  Dwfl_Perf_Sample *user = &sample->user;
  item->packed = backlog->parked_bytes + backlog->filling.used > PACK_FROM;
  sample->user_chain
      = append (&backlog->filling, sample->user_chain, sample->user_depth * 8);
  sample->kernel_chain = append (&backlog->filling, sample->kernel_chain,
				 sample->kernel_depth * 8);
  if (sample->deep.others != NULL)
    sample->deep.others
	= append_others (&backlog->filling, sample->deep.others);
  user->regs = append (&backlog->filling, user->regs, user->n_regs * 8);
  user->stack = append_stack (backlog, item, user->stack, user->stack_size);
  sample->late.stack
      = append_stack (backlog, item, sample->late.stack, sample->late.size);
}

static void
append_entry (struct backlog *backlog, const struct entry *entry)
{
  struct buffer *buffer = &backlog->filling;
  size_t start = buffer->used;
  struct item *item
      = append (buffer, &(struct item){ .entry = *entry }, sizeof *item);
  struct event *event = &item->entry.event;
  if (event->type == EVENT_SAMPLE)
    append_sample (backlog, item);
  else if (event->type == EVENT_MMAP)
    event->mmap.name
	= append (buffer, event->mmap.name, string_size (event->mmap.name));
  else if (event->type == EVENT_COMM)
    event->comm.name
	= append (buffer, event->comm.name, string_size (event->comm.name));
  item->size = buffer->used - start;
}

bool
backlog_add (struct backlog *backlog, const struct entry *entry)
{
  size_t needed = size_bound (entry);
  if (event_is_frequent (&entry->event))
    needed += RESERVE;

  pthread_mutex_lock (&backlog->lock);
  bool fits = backlog->filling.used + needed <= backlog->capacity;
  if (fits)
    append_entry (backlog, entry);
  pthread_mutex_unlock (&backlog->lock);
  return fits;
}

size_t
backlog_spare (struct backlog *backlog)
{
  pthread_mutex_lock (&backlog->lock);
  size_t used = backlog->filling.used;
  pthread_mutex_unlock (&backlog->lock);
  return MAX (used, backlog->capacity / 2) - used;
}

void
backlog_offer (struct backlog *backlog, bool urgent)
{
  pthread_mutex_lock (&backlog->lock);
  bool wake = urgent || backlog->filling.used >= BATCH;
  backlog->ready |= wake;
  pthread_mutex_unlock (&backlog->lock);
  if (wake)
    pthread_cond_signal (&backlog->offered);
}

void
backlog_close (struct backlog *backlog)
{
  pthread_mutex_lock (&backlog->lock);
  backlog->closed = true;
  pthread_mutex_unlock (&backlog->lock);
  pthread_cond_signal (&backlog->offered);
}

bool
backlog_make_room (struct backlog *backlog)
{
  pthread_mutex_lock (&backlog->lock);
  size_t used = backlog->filling.used;
  pthread_mutex_unlock (&backlog->lock);
  if (used < backlog->capacity / 4)
    return true;

  char *bytes
      = backlog->parked_bytes < MAX_PARKED ? malloc (backlog->capacity) : NULL;
  if (bytes == NULL)
    return false;
  struct parked *parked = xmalloc (sizeof *parked);
  STAILQ_INSERT_TAIL (&backlog->parked, parked, link);

  pthread_mutex_lock (&backlog->lock);
  parked->buffer = backlog->filling;
  backlog->parked_bytes += parked->buffer.used;
  backlog->filling = (struct buffer){ .bytes = bytes };
  pthread_mutex_unlock (&backlog->lock);
  return true;
}

/* Make the oldest parked buffer the batch.  */
static void
unpark (struct backlog *backlog)
{
  struct parked *oldest = STAILQ_FIRST (&backlog->parked);
  STAILQ_REMOVE_HEAD (&backlog->parked, link);
  free (backlog->batch.bytes);
  backlog->batch = oldest->buffer;
  backlog->position = 0;
  free (oldest);

  pthread_mutex_lock (&backlog->lock);
  backlog->parked_bytes -= backlog->batch.used;
  pthread_mutex_unlock (&backlog->lock);
}

bool
backlog_wait (struct backlog *backlog, int64_t timeout)
{
  if (!STAILQ_EMPTY (&backlog->parked))
    {
      unpark (backlog);
      /* More comes while we catch up.  */
      backlog_make_room (backlog);
      return true;
    }

  struct timespec deadline;
  clock_gettime (CLOCK_MONOTONIC, &deadline);
  int64_t end = timespec_ns (deadline) + timeout;
  deadline = (struct timespec){ end / SECOND, end % SECOND };

  pthread_mutex_lock (&backlog->lock);
  while (!backlog->ready && !backlog->closed)
    if (pthread_cond_timedwait (&backlog->offered, &backlog->lock, &deadline))
      break;
  struct buffer empty = { backlog->batch.bytes, 0 };
  backlog->batch = backlog->filling;
  backlog->filling = empty;
  backlog->ready = false;
  bool more = !backlog->closed || backlog->batch.used > 0;
  pthread_mutex_unlock (&backlog->lock);

  backlog->position = 0;
  return more;
}

static void *
unpack (struct backlog *backlog, const struct event *event, const void *packed,
	char *stack, size_t size)
{
  if (size > 0)
    mirror_unpack (backlog->taker_mirror, place_of (event), stack, size,
		   packed);
  return stack;
}

struct entry *
backlog_next (struct backlog *backlog)
{
  if (backlog->position == backlog->batch.used)
    return NULL;
  struct item *item = (void *) (backlog->batch.bytes + backlog->position);
  backlog->position += item->size;

  /* Unwinding would wait for one line of the stack after the other.  */
  size_t ahead = MIN (backlog->batch.used - backlog->position, PREFETCH);
  for (size_t offset = 0; offset < ahead; offset += 64)
    __builtin_prefetch (backlog->batch.bytes + backlog->position + offset, 0,
			2);

  struct entry *entry = &item->entry;
  if (item->packed)
    {
      struct sample *sample = &entry->event.sample;
      sample->user.stack = unpack (backlog, &entry->event, sample->user.stack,
				   backlog->stack, sample->user.stack_size);
      sample->late.stack = unpack (backlog, &entry->event, sample->late.stack,
				   backlog->late_stack, sample->late.size);
    }
  return entry;
}
