/* Following a jitdump, in which a JIT compiler saves its code.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "../common/text.h"
#include "jit-dump.h"

#define MAGIC 0x4a695444
#define FLAG_OWN_CLOCK 1 /* Its times are counts of the CPU's.  */
#define MAX_RECORD (64 << 20)
#define WINDOW 65536

struct header
{
  uint32_t magic, version, size, machine, padding, pid;
  uint64_t time, flags;
};

enum
{
  RECORD_LOAD,
  RECORD_MOVE,
  RECORD_LINES, /* This and a table precede the load that they are for.  */
  RECORD_CLOSE,
  RECORD_TABLE,
};

struct record
{
  uint32_t type, size;
  uint64_t time;
  union
  {
    struct
    {
      uint64_t task, vma, address, size, index; /* Then name and code.  */
    } load;
    struct
    {
      uint64_t task, vma, from, to, size;
    } move;
    struct
    {
      uint64_t address, count; /* Then each struct line, with its file.  */
    } lines;
    struct
    {
      uint64_t size, header_size,
	  mapped_size; /* Then .eh_frame, and its header.  */
    } table;
  };
};

#define PREFIX_SIZE offsetof (struct record, load)
#define SIZE_WITH(member) (PREFIX_SIZE + sizeof ((struct record *) 0)->member)

struct line
{
  uint64_t address;
  uint32_t line, column;
};

struct jit_dump
{
  int fd;
  char *name;
  bool damaged;
  uint64_t size;     /* Of the file, when last seen.  */
  uint64_t position; /* Of the next record, or 0 before the header.  */
  struct jit_records pending;
  uint64_t pending_address; /* What its lines are for.  */

  bool monotonic; /* So are the times of the events.  */
  uint64_t mapped_time;
  bool timeless;
  int64_t time_offset; /* From the records' times to the events'.  */

  /* The bytes from WINDOW_START that were read last.  */
  unsigned char *window;
  uint64_t window_start;
  size_t window_size;
};

struct jit_dump *
jit_dump_new (int fd, const char *name, clockid_t clock, uint64_t time)
{
  char text[TEXT_SIZE];
  printable (text, name);
  struct jit_dump *dump = xmalloc (sizeof *dump);
  *dump = (struct jit_dump){ .fd = fd,
			     .name = xstrdup (text),
			     .monotonic = clock == CLOCK_MONOTONIC,
			     .mapped_time = time };
  return dump;
}

void
jit_dump_free (struct jit_dump *dump)
{
  if (dump == NULL)
    return;
  close (dump->fd);
  free (dump->name);
  free (dump->window);
  free (dump);
}

/* Return whether the file has SIZE bytes from POSITION by now.  */
static bool
has (struct jit_dump *dump, uint64_t position, size_t size)
{
  struct stat st;
  if (position + size > dump->size && fstat (dump->fd, &st) == 0)
    dump->size = st.st_size;
  return position + size <= dump->size;
}

/* Return those bytes, which are valid until the next call, or NULL.  */
static const unsigned char *
view (struct jit_dump *dump, uint64_t position, size_t size)
{
  if (position < dump->window_start
      || position + size > dump->window_start + dump->window_size)
    {
      if (!has (dump, position, size))
	return NULL;
      size_t room = MAX (size, WINDOW);
      dump->window = xrealloc (dump->window, room);
      ssize_t got = pread_retry (dump->fd, dump->window, room, position);
      dump->window_start = position;
      dump->window_size = MAX (got, 0);
      if (dump->window_size < size)
	return NULL;
    }
  return dump->window + (position - dump->window_start);
}

static bool
give_up (struct jit_dump *dump, const char *why)
{
  if (!dump->damaged)
    error (0, 0, _("%s: %s at byte %" PRIu64 ", so later code is unknown"),
	   dump->name, why, dump->position);
  dump->damaged = true;
  return false;
}

/* Read the fixed part of the record at POSITION, if all of it is there.  */
static bool
read_record (struct jit_dump *dump, uint64_t position, struct record *record)
{
  const unsigned char *bytes = view (dump, position, PREFIX_SIZE);
  if (bytes == NULL)
    return false;
  *record = (struct record){ 0 };
  memcpy (record, bytes, PREFIX_SIZE);
  if (record->size < PREFIX_SIZE || record->size > MAX_RECORD)
    return give_up (dump, _("a record of impossible size"));

  size_t size = MIN (record->size, sizeof *record);
  if (!has (dump, position, record->size)
      || (bytes = view (dump, position, size)) == NULL)
    return false;
  memcpy (record, bytes, size);
  return true;
}

static bool
read_header (struct jit_dump *dump)
{
  struct header header;
  struct record first;
  const unsigned char *bytes = view (dump, 0, sizeof header);
  if (bytes == NULL)
    return false;
  memcpy (&header, bytes, sizeof header);
  if (header.magic != MAGIC || header.size < sizeof header)
    return give_up (dump, _("no header of a jitdump"));
  if (!read_record (dump, header.size, &first))
    return false;

  /* A compiler maps the file as it begins it, which relates the two clocks.
     Not all give the header a time on the clock of the records.  */
  dump->position = header.size;
  dump->timeless = header.flags & FLAG_OWN_CLOCK;
  uint64_t begun
      = (first.time - header.time < 60 * SECOND ? header.time : first.time);
  if (!dump->monotonic && dump->mapped_time != 0)
    dump->time_offset = dump->mapped_time - begun - MILLISECOND;
  return true;
}

/* Return the time of RECORD on the clock of the events.  */
static uint64_t
time_of (const struct jit_dump *dump, const struct record *record)
{
  return dump->timeless ? 0 : record->time + dump->time_offset;
}

static bool
load (struct jit_dump *dump, const struct record *record, struct jit_map *map,
      Dwfl *dwfl)
{
  struct jit_records records = dump->pending;
  uint64_t start = record->load.address, size = record->load.size;
  dump->pending = (struct jit_records){ 0 };
  records.load = dump->position;
  records.time = time_of (dump, record);
  if (dump->pending_address != start)
    records.lines = 0;
  if (record->size <= SIZE_WITH (load)
      || size >= record->size - SIZE_WITH (load) || start + size < start)
    return give_up (dump, _("code that does not fit its record"));

  char name[TEXT_SIZE + 1] = "";
  size_t length = MIN (record->size - SIZE_WITH (load) - size, TEXT_SIZE);
  const void *bytes = view (dump, dump->position + SIZE_WITH (load), length);
  if (bytes != NULL)
    memcpy (name, bytes, length);
  return (size == 0
	  || jit_map_set (map, dwfl, start, start + size - 1, name, records)
	  || give_up (dump, _("too many functions")));
}

static void
move (const struct jit_dump *dump, const struct record *record,
      struct jit_map *map, Dwfl *dwfl)
{
  uint64_t from = record->move.from, to = record->move.to;
  const struct jit_range *range = jit_map_find (map, from);
  if (range == NULL || range->entry != from || to + (range->last - from) < to)
    return;
  uint64_t last = range->last - from;
  struct jit_records records = range->records;
  records.time = time_of (dump, record);
  char *name = xstrdup (range->name);
  jit_map_set (map, dwfl, from, from + last, NULL, records);
  jit_map_set (map, dwfl, to, to + last, name, records);
  free (name);
}

bool
jit_dump_advance (struct jit_dump *dump, struct jit_map *map, Dwfl *dwfl,
		  uint64_t time, uint64_t *count)
{
  if (dump->damaged || (dump->position == 0 && !read_header (dump)))
    return false;

  struct record record;
  for (; read_record (dump, dump->position, &record);
       dump->position += record.size, ++*count)
    if (time_of (dump, &record) > time)
      return true;
    else if (record.type == RECORD_LOAD && !load (dump, &record, map, dwfl))
      break;
    else if (record.type == RECORD_MOVE)
      move (dump, &record, map, dwfl);
    else if (record.type == RECORD_TABLE)
      dump->pending.table = dump->position;
    else if (record.type == RECORD_LINES)
      {
	dump->pending.lines = dump->position;
	dump->pending_address = record.lines.address;
      }

  /* What came after the damage may have replaced any function.  */
  if (dump->damaged)
    {
      jit_map_set (map, dwfl, 0, UINT64_MAX - 1, NULL, dump->pending);
      ++*count;
    }
  return false;
}

void *
jit_dump_code (struct jit_dump *dump, const struct jit_range *range,
	       Dwfl_Code *code)
{
  struct record table, record;
  if (!read_record (dump, range->records.load, &record)
      || record.size <= SIZE_WITH (load)
      || record.load.size > record.size - SIZE_WITH (load)
      || range->last - range->entry >= record.load.size)
    return NULL;

  void *copy = NULL;
  const unsigned char *bytes;
  if (range->records.table != 0
      && read_record (dump, range->records.table, &table)
      && table.size >= SIZE_WITH (table)
      && table.table.size <= table.size - SIZE_WITH (table)
      && table.table.header_size < table.table.size
      && (bytes = view (dump, range->records.table + SIZE_WITH (table),
			table.table.size))
	     != NULL)
    {
      /* It is written as if it followed the code.  */
      code->eh_frame_size = table.table.size - table.table.header_size;
      code->eh_frame_address = range->entry + ((record.load.size + 7) & -8);
      code->eh_frame = copy
	  = memcpy (xmalloc (code->eh_frame_size), bytes, code->eh_frame_size);
    }

  /* The code follows the name, and padding may follow that.  */
  size_t size = record.size - SIZE_WITH (load);
  bytes = view (dump, range->records.load + SIZE_WITH (load), size);
  const unsigned char *end
      = bytes != NULL ? memchr (bytes, 0, size - record.load.size) : NULL;
  if (end != NULL)
    code->bytes = end + 1 + (range->start - range->entry);
  return copy;
}

/* Return the file of the row of RECORD, whose bytes are at START, that covers
   OFFSET, and set *LINE.  Unless FILE is NULL, each row's name is taken to be
   that.  Returns NULL if the rows do not fill the record, or are not sound. */
static const char *
find_line (const struct record *record, const char *start, const char *file,
	   uint64_t offset, uint32_t *line)
{
  const char *at = start + SIZE_WITH (lines), *end = start + record->size;
  const char *name = file, *found = NULL;
  for (uint64_t i = 0; i < record->lines.count; i++)
    {
      struct line row;
      if ((size_t) (end - at) <= sizeof row)
	return NULL;
      memcpy (&row, at, sizeof row);
      at += sizeof row;
      size_t length = file != NULL ? strlen (file) : strnlen (at, end - at);
      if (length >= (size_t) (end - at) || at[length] != '\0'
	  || row.address - record->lines.address > MAX_RECORD)
	return NULL;

      /* This name stands for the last one.  */
      if (file == NULL && strcmp (at, "\xff") != 0)
	name = at;
      if (row.address - record->lines.address <= offset)
	{
	  found = name;
	  *line = row.line;
	}
      at += length + 1;
    }
  return end - at < 8 ? found : NULL;
}

const char *
jit_dump_line (struct jit_dump *dump, const struct jit_range *range,
	       const char *file, uint64_t offset, uint32_t *line)
{
  struct record record;
  const void *bytes;
  if (range->records.lines == 0
      || !read_record (dump, range->records.lines, &record)
      || record.size < SIZE_WITH (lines)
      || (bytes = view (dump, range->records.lines, record.size)) == NULL)
    return NULL;
  if (file != NULL && find_line (&record, bytes, file, offset, line) != NULL)
    return file;

  char text[TEXT_SIZE];
  const char *own = find_line (&record, bytes, NULL, offset, line);
  return (own != NULL
		  && (file == NULL || printable (text, own) == strlen (own))
	      ? own
	      : NULL);
}
