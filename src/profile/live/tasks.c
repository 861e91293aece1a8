/* Finding the threads and descendants of processes in /proc.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libeu.h"
#include "tasks.h"

struct process
{
  pid_t parent;
  pid_t pid;
  bool visited;
};

/* Return the number after KEY in the status file of TID, or -1 with errno
   set.  */
static pid_t
status_field (pid_t tid, const char *key)
{
  char line[256];
  snprintf (line, sizeof line, "/proc/%d/status", tid);
  FILE *file = fopen (line, "re");
  if (file == NULL)
    {
      errno = errno == ENOENT ? ESRCH : errno;
      return -1;
    }
  pid_t value = -1;
  while (value < 0 && fgets (line, sizeof line, file) != NULL)
    if (strncmp (line, key, strlen (key)) == 0)
      value = strtol (line + strlen (key), NULL, 10);
  fclose (file);
  errno = ESRCH;
  return value;
}

pid_t
process_of (pid_t tid)
{
  return status_field (tid, "Tgid:");
}

bool
task_is_user (pid_t tid)
{
  return status_field (tid, "VmPTE:") >= 0;
}

bool
proc_is_ours (void)
{
  /* We have no entry in the /proc of a namespace that we are not in.  */
  FILE *file = fopen ("/proc/self/status", "re");
  if (file == NULL)
    return errno != ENOENT;
  /* This line has our ID in each namespace, from that of /proc inward.  */
  char line[256];
  bool ours = true;
  while (fgets (line, sizeof line, file) != NULL)
    if (strncmp (line, "NSpid:", 6) == 0)
      ours = strchr (line, '\t') == strrchr (line, '\t');
  fclose (file);
  return ours;
}

/* If FAILED for another reason than that a task is gone or hidden, store
   errno in *CAUSE.  */
static void
note_failure (bool failed, int *cause)
{
  if (failed && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
    *cause = errno;
}

bool
task_name (pid_t tid, char name[TASK_NAME_SIZE])
{
  snprintf (name, TASK_NAME_SIZE, "/proc/%d/comm", tid);
  FILE *file = fopen (name, "re");
  if (file == NULL)
    return false;
  size_t length = fread (name, 1, TASK_NAME_SIZE, file);
  fclose (file);
  if (length > 0)
    name[length - 1] = '\0';
  return length > 0;
}

/* Return the next name in DIR that is a number, or 0.  DIR may be NULL.  */
static pid_t
next_id (DIR *dir)
{
  const struct dirent *entry;
  while (dir != NULL && (entry = readdir (dir)) != NULL)
    {
      pid_t id = strtol (entry->d_name, NULL, 10);
      if (id > 0)
	return id;
    }
  return 0;
}

/* /proc/PID/task/TID/children would be quicker, but not every kernel has
   it.  */
static struct process *
list_processes (size_t *count, int *cause)
{
  struct process *list = NULL;
  size_t room = 0;
  *count = 0;
  DIR *dir = opendir ("/proc");
  note_failure (dir == NULL, cause);
  for (pid_t pid; (pid = next_id (dir)) != 0;)
    {
      if (*count == room)
	{
	  room = 2 * room + 256;
	  list = xrealloc (list, room * sizeof *list);
	}
      pid_t parent = status_field (pid, "PPid:");
      note_failure (parent < 0, cause);
      list[(*count)++] = (struct process){ parent, pid, false };
    }
  if (dir != NULL)
    closedir (dir);
  return list;
}

static void
visit_threads (pid_t pid, task_callback *visit, void *arg, int *cause)
{
  char path[32];
  snprintf (path, sizeof path, "/proc/%d/task", pid);
  DIR *dir = opendir (path);
  note_failure (dir == NULL, cause);
  for (pid_t tid; (tid = next_id (dir)) != 0;)
    visit (pid, tid, arg);
  if (dir != NULL)
    closedir (dir);
}

int
for_each_task (const pid_t *pids, size_t count, task_callback *visit,
	       void *arg)
{
  int cause = 0;
  size_t total;
  struct process *all = list_processes (&total, &cause);
  pid_t *queue = xmalloc ((count + total) * sizeof *queue);
  for (size_t i = 0; i < count; i++)
    {
      queue[i] = process_of (pids[i]);
      note_failure (queue[i] < 0, &cause);
    }

  for (size_t next = 0; next < count; next++)
    if (queue[next] > 0 && queue[next] != getpid ())
      {
	visit_threads (queue[next], visit, arg, &cause);
	for (size_t i = 0; i < total; i++)
	  if (all[i].parent == queue[next] && !all[i].visited)
	    {
	      all[i].visited = true;
	      queue[count++] = all[i].pid;
	    }
      }
  free (queue);
  free (all);
  return cause;
}

void
for_each_task_in (const char *path, task_callback *visit, void *arg)
{
  char *name = xasprintf ("%s/cgroup.procs", path);
  FILE *file = fopen (name, "re");
  free (name);
  if (file == NULL)
    return;
  int cause;
  for (char line[32]; fgets (line, sizeof line, file) != NULL;)
    visit_threads (strtol (line, NULL, 10), visit, arg, &cause);
  fclose (file);

  DIR *dir = opendir (path);
  if (dir == NULL)
    return;
  for (const struct dirent *entry; (entry = readdir (dir)) != NULL;)
    if (entry->d_type == DT_DIR && entry->d_name[0] != '.')
      {
	name = xasprintf ("%s/%s", path, entry->d_name);
	for_each_task_in (name, visit, arg);
	free (name);
      }
  closedir (dir);
}

void
for_every_task (task_callback *visit, void *arg)
{
  int cause;
  DIR *dir = opendir ("/proc");
  for (pid_t pid; (pid = next_id (dir)) != 0;)
    visit_threads (pid, visit, arg, &cause);
  if (dir != NULL)
    closedir (dir);
}
