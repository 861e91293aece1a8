/* Read the map and the threads of a process from /proc.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <fcntl.h>
#include <system.h>
#include "files/proc-paths.h"
#include "process/map-report.h"
#include "process/proc-maps.h"

/* Take from *TEXT a number in BASE that ends in SEPARATOR.  */
static bool
number (char **text, int base, char separator, uint64_t *value)
{
  char *end;
  *value = strtoull (*text, &end, base);
  if (end == *text || (*end != separator && *end != '\0'))
    return false;
  *text = end + (*end != '\0');
  return true;
}

static bool
parse_line (char *line, Dwfl_Mapping *mapping)
{
  uint64_t major, minor;
  *mapping = (Dwfl_Mapping){ .size = sizeof *mapping };
  if (!number (&line, 16, '-', &mapping->start)
      || !number (&line, 16, ' ', &mapping->end) || strnlen (line, 5) < 5)
    return false;
  mapping->flags = line[2] == 'x' ? DWFL_MAPPING_EXEC : 0;
  mapping->flags |= line[3] == 's' ? DWFL_MAPPING_SHARED : 0;
  line += 5;
  if (!number (&line, 16, ' ', &mapping->offset)
      || !number (&line, 16, ':', &major) || !number (&line, 16, ' ', &minor)
      || !number (&line, 10, ' ', &mapping->inode))
    return false;

  mapping->dev_major = major;
  mapping->dev_minor = minor;
  mapping->name = line += strspn (line, " ");
  unescape_proc_name (line);
  return mapping->start < mapping->end;
}

/* Whether OLD is MAPPING still.  An inode can be rewritten, and its number
   reused, while nothing maps it.  */
static bool
still_mapped (const struct dwfl_mapping *old, const Dwfl_Mapping *mapping)
{
  if (old == NULL || old->module == NULL || old->file == NULL
      || mapping->inode == 0 || old->inode != mapping->inode
      || old->start != mapping->start || old->end != mapping->end
      || old->offset != mapping->offset
      || !startswith (mapping->name, old->module->name))
    return false;

  struct stat st;
  const struct file_image *image = &old->file->contents.image;
  return (image->path == NULL || stat (image->path, &st) != 0
	  || !same_inode (&st, &image->st)
	  || (same_version (&st, &image->st)
	      && change_explained (&image->st, &st)));
}

Dwfl_Error internal_function
__libdwfl_report_maps (struct dwfl_tracked *tracked, char *text)
{
  /* Nothing is cleared first, so modules that are still there are kept, and
     with them files that could not be opened again.  */
  Dwarf_Addr done = 0;
  Dwfl_Error error = DWFL_E_NOERROR;
  for (char *line; error == DWFL_E_NOERROR && (line = strsep (&text, "\n"));)
    {
      Dwfl_Mapping mapping;
      if (*line == '\0')
	continue;
      if (!parse_line (line, &mapping))
	return DWFL_E_PARSE_PROC;
      if (!(mapping.flags & DWFL_MAPPING_EXEC))
	continue;

      if (done < mapping.start)
	error = __libdwfl_map_remove (tracked, done, mapping.start);
      if (error == DWFL_E_NOERROR
	  && !still_mapped (map_find (tracked, mapping.start), &mapping))
	error = __libdwfl_map_report (tracked, &mapping);
      if (error == DWFL_E_NOERROR)
	done = MAX (done, mapping.end);
    }

  /* After an error too, since the rest is known to be out of date.  */
  Dwfl_Error removal = __libdwfl_map_remove (tracked, done, (Dwarf_Addr) -1);
  return error ?: removal;
}

/* Read the maps of thread TID in PID into the malloc'd *TEXT.  */
static Dwfl_Error
read_maps (pid_t pid, pid_t tid, char **text)
{
  char path[2 * PROC_ROOT_SIZE];
  snprintf (path, sizeof path, "/proc/%d/task/%d/maps", (int) pid, (int) tid);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return DWFL_E (ERRNO, errno);

  Dwfl_Error error = DWFL_E_NOERROR;
  size_t size = 0, room = 0;
  for (ssize_t n = 1; n > 0 && error == DWFL_E_NOERROR; size += MAX (n, 0))
    {
      if (room - size < 4096)
	{
	  char *bigger = realloc (*text, room = room * 2 + 16384);
	  if (bigger == NULL)
	    {
	      error = DWFL_E_NOMEM;
	      break;
	    }
	  *text = bigger;
	}
      n = TEMP_FAILURE_RETRY (read (fd, *text + size, room - size - 1));
      if (n < 0)
	error = DWFL_E (ERRNO, errno);
    }
  close (fd);

  if (error == DWFL_E_NOERROR)
    (*text)[size] = '\0';
  /* A thread that has exited has no memory to show.  */
  return error ?: size == 0 ? DWFL_E (ERRNO, ESRCH) : DWFL_E_NOERROR;
}

static bool
has_exited (Dwfl_Error error)
{
  return error == DWFL_E (ERRNO, ESRCH) || error == DWFL_E (ERRNO, ENOENT);
}

/* Return the next thread in TASKS, a /proc/PID/task, or 0.  */
static pid_t
next_thread (DIR *tasks)
{
  pid_t tid = 0;
  for (struct dirent *entry; tid <= 0 && (entry = readdir (tasks)) != NULL;)
    tid = strtol (entry->d_name, NULL, 10);
  return tid;
}

static Dwfl_Error
read_threads (struct dwfl_tracked *tracked, DIR *tasks)
{
  Dwfl_Error error = DWFL_E_NOERROR;
  tracked->threads.count = 0;
  rewinddir (tasks);
  for (pid_t tid; error == DWFL_E_NOERROR && (tid = next_thread (tasks)) > 0;)
    error = __libdwfl_threads_add (&tracked->threads, tracked->view.pid, tid);
  return error;
}

Dwfl_Error internal_function
__libdwfl_read_proc (struct dwfl_tracked *tracked)
{
  char path[PROC_ROOT_SIZE];
  snprintf (path, sizeof path, "/proc/%d/task", (int) tracked->view.pid);
  DIR *tasks = opendir (path);
  if (tasks == NULL)
    return DWFL_E (ERRNO, errno);

  /* Nothing changes until some thread has shown the maps.  */
  char *text = NULL;
  Dwfl_Error error = read_maps (tracked->view.pid, tracked->view.pid, &text);
  bool leader_gone = has_exited (error);
  for (pid_t tid; has_exited (error) && (tid = next_thread (tasks)) > 0;)
    error = read_maps (tracked->view.pid, tid, &text);
  if (error == DWFL_E_NOERROR)
    error = read_threads (tracked, tasks);
  closedir (tasks);

  if (error == DWFL_E_NOERROR)
    {
      tracker_count (tracked_common (tracked), maps_read, 1);
      tracked->threads.leader_gone = leader_gone;
      if (!tracked->source->complete)
	__libdwfl_map_clear (tracked);
      error = __libdwfl_report_maps (tracked, text);
    }
  free (text);
  return error;
}
