/* The processed format of the Firefox Profiler: threads and their samples.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <system.h>
#include <libeu.h>
#include "firefox.h"
#include "json.h"

/* The reader takes a sample for a point in time, and drops the weights when
   several threads are selected.  So a long wait is cut into pieces of the
   sampling interval, or into longer ones if there would be more than this.  */
#define MAX_PIECES 250000

struct point
{
  uint64_t time;
  uint64_t weight;
  uint64_t cpu;	  /* Nanoseconds on the CPU since the point before.  */
  uint32_t track; /* One for each process and thread ID.  */
  uint32_t entry;
};

struct timeline
{
  const struct profile *profile;
  uint32_t *tracks; /* For each thread.  */
  struct point *points;
  size_t count, room;

  /* The reader tells processes and threads apart by their IDs, which are
     reused.  These count the uses of each.  */
  struct intern pids, tids;
  uint32_t *pid_uses; /* For each process, which use it is, or 0.  */
};

static void
add_point (struct timeline *timeline, uint32_t entry, uint64_t time,
	   struct profile_sum sum)
{
  const struct profile *profile = timeline->profile;
  if (timeline->count == timeline->room)
    {
      timeline->room = 2 * timeline->room + 1;
      timeline->points = xrealloc (timeline->points,
				   timeline->room * sizeof (struct point));
    }
  timeline->points[timeline->count++] = (struct point){
    .time = time,
    .weight = profile_weight (profile, &sum),
    .cpu = profile->entries[entry].state == THREAD_RUNNING ? sum.events : 0,
    .track = timeline->tracks[profile->entries[entry].thread],
    .entry = entry,
  };
}

static void
add_sample (struct timeline *timeline, const struct profile_sample *sample,
	    uint64_t piece)
{
  struct profile_sum rest = { sample->samples, sample->events };
  uint64_t time = sample->time;
  if (timeline->profile->event.wall)
    {
      for (; rest.events > piece + piece / 2; rest.events -= piece)
	add_point (timeline, sample->entry, time += piece,
		   (struct profile_sum){ .events = piece });
      time += rest.events;
    }
  add_point (timeline, sample->entry, time, rest);
}

static int
compare_points (const void *a, const void *b)
{
  const struct point *first = a, *second = b;
  return ((first->track > second->track) - (first->track < second->track)
	      ?: (first->time > second->time) - (first->time < second->time)
	      ?: (first->entry > second->entry) - (first->entry < second->entry));
}

static void
make_points (struct timeline *timeline)
{
  const struct profile *profile = timeline->profile;
  struct intern tracks = { 0 };
  for (size_t i = 0; i < profile->n_threads; i++)
    {
      const struct profile_thread *thread = &profile->threads[i];
      /* Where the ID is unknown, each name is a thread.  */
      uint32_t key[]
	  = { thread->process, thread->tid, thread->tid == 0 ? i : 0 };
      timeline->tracks[i] = intern (&tracks, key, sizeof key, NULL);
    }
  intern_clear (&tracks);

  uint64_t piece
      = MAX (firefox_interval (profile), profile->total.events / MAX_PIECES);
  if (profile->resolution != 0)
    for (size_t i = 0; i < profile->n_samples; i++)
      add_sample (timeline, &profile->samples[i], piece);
  else
    for (size_t i = 0; i < profile->n_entries; i++)
      add_point (timeline, i, 0, profile->entries[i].sum);
  if (timeline->count != 0)
    qsort (timeline->points, timeline->count, sizeof (struct point),
	   compare_points);
}

static uint32_t
next_use (struct intern *ids, pid_t id)
{
  uint32_t *uses = intern_value (ids, intern (ids, &id, sizeof id, NULL));
  return ++*uses;
}

/* The second use of 12 is "12.1".  */
static void
write_id (FILE *out, const char *name, pid_t id, uint32_t use)
{
  fprintf (out, ",\"%s\":\"%d", name, (int) id);
  if (use > 1)
    fprintf (out, ".%" PRIu32, use - 1);
  putc ('"', out);
}

static void
write_identity (FILE *out, struct timeline *timeline,
		const struct profile_thread *thread)
{
  const struct profile_process *process
      = &timeline->profile->processes[thread->process];
  uint32_t *pid_use = &timeline->pid_uses[thread->process];
  bool first = *pid_use == 0;
  if (first)
    *pid_use = next_use (&timeline->pids, process->pid);

  json_string (out, "\"name\":", thread->name);
  json_string (out, ",\"processName\":", process->name);
  write_id (out, "pid", process->pid, *pid_use);
  write_id (out, "tid", thread->tid, next_use (&timeline->tids, thread->tid));
  fprintf (
      out, ",\"isMainThread\":%s",
      json_bool (thread->tid == process->pid && (thread->tid != 0 || first)));
  firefox_time (out, ",\"processStartupTime\":", process->start);
  firefox_time (out, ",\"registerTime\":", process->start);
  firefox_time (out, ",\"processShutdownTime\":", process->end);
  firefox_time (out, ",\"unregisterTime\":", process->end);
  fputs (",\"processType\":\"default\",\"pausedRanges\":[]"
	 ",\"markers\":{\"length\":0,\"name\":[],\"data\":[],\"category\":[]"
	 ",\"phase\":[],\"startTime\":[],\"endTime\":[]}",
	 out);
}

static void
write_samples (FILE *out, const struct profile *profile,
	       const struct call_tree *tree, const uint32_t *paths,
	       const struct point *points, size_t rows)
{
  bool timed = profile->event.nanoseconds && profile_by_events (profile);
  fprintf (out, ",\n\"samples\":{\"length\":%zu,\"weightType\":\"%s\"", rows,
	   timed ? "tracing-ms" : "samples");
  FIREFOX_COLUMN (
      out, rows, "stack",
      firefox_stack (call_tree_node (tree, paths[points[i].entry])));
  if (profile->event.nanoseconds && profile->resolution != 0)
    FIREFOX_COLUMN (out, rows, "threadCPUDelta", points[i].cpu);
  for (size_t i = 0; i < rows; i++)
    firefox_time (out, i > 0 ? "," : ",\n\"time\":[", points[i].time);
  for (size_t i = 0; i < rows; i++)
    {
      const char *before = i > 0 ? "," : "],\n\"weight\":[";
      if (timed)
	firefox_time (out, before, points[i].weight);
      else
	fprintf (out, "%s%" PRIu64, before, points[i].weight);
    }
  fputs ("]}", out);
}

void
firefox_write_threads (FILE *out, const struct profile *profile,
		       const struct call_tree *tree, const uint32_t *paths)
{
  struct timeline timeline = {
    .profile = profile,
    .tracks = xcalloc (profile->n_threads + 1, sizeof (uint32_t)),
    .pids.value_size = sizeof (uint32_t),
    .tids.value_size = sizeof (uint32_t),
    .pid_uses = xcalloc (profile->n_processes + 1, sizeof (uint32_t)),
  };
  make_points (&timeline);

  const struct point *points = timeline.points;
  fputs ("\"threads\":[", out);
  for (size_t first = 0, end = 0; first < timeline.count; first = end)
    {
      while (end < timeline.count && points[end].track == points[first].track)
	end++;
      /* A thread goes by its last name.  */
      uint32_t thread = profile->entries[points[end - 1].entry].thread;
      fputs (first > 0 ? ",\n{" : "{", out);
      write_identity (out, &timeline, &profile->threads[thread]);
      write_samples (out, profile, tree, paths, points + first, end - first);
      putc ('}', out);
    }
  putc (']', out);

  free (timeline.points);
  free (timeline.tracks);
  free (timeline.pid_uses);
  intern_clear (&timeline.pids);
  intern_clear (&timeline.tids);
}
