/* The build IDs that perf lists by path, and the mappings they apply to.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* perf reads them when the recording ends, from whatever is then at each
   path.  If a path stood for several files, in containers or because it was
   rebuilt, the ID is that of just one, and the wrong file is worse than
   none.  */

#include <config.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "perf-build-ids.h"

#define MAX_PATHS (128 * 1024)
#define MISC_BUILD_ID_SIZE (1 << 15)
#define GET_INODE_GENERATION _IOR ('v', 1, long)

void
perf_build_ids_take (struct perf_build_ids *ids, struct cursor *cursor)
{
  const unsigned char *header = take (cursor, RECORD_HEADER_SIZE, 1);
  if (header == NULL)
    return;
  uint64_t size = load16 (header + 6, cursor->swap);
  struct cursor body = take_part (cursor, size - RECORD_HEADER_SIZE);
  take32 (&body);
  const unsigned char *bits = take (&body, 24, 1);
  if (bits == NULL || ids->paths.count == MAX_PATHS)
    return;

  struct perf_build_id id = { .length = bits[20] };
  memcpy (id.bits, bits, sizeof id.bits);
  /* An older perf gives no length, and pads a short ID with zeros.  */
  if ((load16 (header + 4, cursor->swap) & MISC_BUILD_ID_SIZE) == 0)
    for (id.length = sizeof id.bits;
	 id.length != 0 && load32 (id.bits + id.length - 4, false) == 0;)
      id.length -= 4;
  if (id.length == 0 || id.length > sizeof id.bits)
    return;

  char path[PATH_MAX];
  take_text (&body, body.left, path, sizeof path);
  bool added;
  ids->paths.value_size = sizeof id;
  struct perf_build_id *known = intern_value (
      &ids->paths, intern (&ids->paths, path, strlen (path), &added));
  if (added)
    *known = id;
  else if (memcmp (known->bits, id.bits, id.length) != 0)
    known->length = 0;
}

static struct perf_build_id *
find (const struct perf_build_ids *ids, const char *path)
{
  struct perf_build_id *id = intern_find (&ids->paths, path, strlen (path));
  return id != NULL && id->length != 0 ? id : NULL;
}

const struct perf_build_id *
perf_build_ids_find (const struct perf_build_ids *ids, const char *path)
{
  return find (ids, path);
}

static bool
may_be (struct inode inode, const Dwfl_Mapping *map)
{
  return (inode.number == map->inode
	  && (inode.generation == map->inode_generation
	      || inode.generation == 0 || map->inode_generation == 0));
}

static void
note_inode (struct perf_build_id *id, const Dwfl_Mapping *map)
{
  if (id->first.number == 0 || may_be (id->first, map))
    {
      id->first.number = map->inode;
      if (map->inode_generation != 0)
	id->first.generation = map->inode_generation;
    }
  else if (map->inode != 0)
    id->several = true;
}

static void
note_exit (struct perf_build_ids *ids, const struct perf_stream *stream)
{
  struct cursor body = perf_stream_body (stream);
  pid_t pid = (pid_t) take32 (&body);
  take (&body, 3, 4);
  uint64_t time = take64 (&body);
  if (pid == ids->target)
    ids->target_ended = MAX (ids->target_ended, time);
}

/* Read ORIGINAL again from START, for the inodes of its mappings.  */
static void
survey_stream (struct perf_build_ids *ids, const struct perf_stream *original,
	       uint64_t start)
{
  struct input input;
  struct perf_stream stream;
  input_init_again (&input, original->input, start);
  perf_stream_init (&stream, &input, original->swap, original->end);

  struct perf_layout layout = { .swap = stream.swap };
  struct scratch *scratch = xmalloc (sizeof *scratch);
  struct event event;
  while (perf_stream_next (&stream))
    if (stream.type == RECORD_EXIT)
      note_exit (ids, &stream);
    else if (stream.type == RECORD_MMAP2
	     && perf_record_decode (&layout, stream.record, stream.size,
				    scratch, &event)
	     && event.type == EVENT_MMAP
	     && (event.mmap.flags & DWFL_MAPPING_EXEC))
      {
	struct perf_build_id *id = find (ids, event.mmap.name);
	if (id != NULL)
	  note_inode (id, &event.mmap);
      }
  free (scratch);
  perf_stream_free (&stream);
  input_free (&input);
}

static void
survey (struct perf_build_ids *ids)
{
  if (!ids->surveyed && ids->stream->input->regular)
    {
      survey_stream (ids, ids->stream, ids->start);
      for (size_t i = 0; i < ids->parts->count; i++)
	survey_stream (ids, &ids->parts->at[i].stream, 0);
    }
  ids->surveyed = true;
}

static struct inode
local_inode (const char *path)
{
  struct stat status;
  if (stat (path, &status) != 0 || !S_ISREG (status.st_mode))
    return (struct inode){ 0 };

  /* File systems give a new file the number of one just deleted.  The call
     is declared for a long, but stores an int.  */
  unsigned int generation[2] = { 0 };
  int fd = open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (fd >= 0)
    {
      ioctl (fd, GET_INODE_GENERATION, generation);
      close (fd);
    }
  return (struct inode){ status.st_ino, generation[0] };
}

static bool
applies (struct perf_build_ids *ids, struct perf_build_id *id,
	 const Dwfl_Mapping *map)
{
  if (map->inode == 0)
    return true;

  /* Usually the mapped file is still at its path, so it is what perf read,
     and the survey is not needed.  */
  if (ids->this_machine && !id->looked)
    id->local = local_inode (map->name);
  id->looked = true;
  note_inode (id, map);
  if (may_be (id->local, map))
    return true;

  survey (ids);
  return !id->several;
}

void
perf_build_ids_apply (struct perf_build_ids *ids, Dwfl_Mapping *map)
{
  if (map->build_id_len != 0 || (map->flags & DWFL_MAPPING_EXEC) == 0)
    return;

  /* perf lists its own vDSO under the plain name.  */
  const char *path = map->name;
  if (strcmp (path, "[vdso]") == 0 && map->end <= UINT64_C (1) << 32
      && !ids->recorder_is_32_bit)
    path = "[vdso32]";

  struct perf_build_id *id = find (ids, path);
  if (id != NULL && applies (ids, id, map))
    {
      map->build_id = id->bits;
      map->build_id_len = id->length;
      map->flags |= DWFL_MAPPING_LATE_BUILD_ID;
    }
}

uint64_t
perf_build_ids_target_ended (struct perf_build_ids *ids)
{
  survey (ids);
  return ids->target_ended;
}

void
perf_build_ids_free (struct perf_build_ids *ids)
{
  intern_clear (&ids->paths);
}
