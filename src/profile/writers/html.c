/* A profile and its viewer in one HTML file.  page/profile.js describes the
   data.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include "excerpts.h"
#include "json.h"
#include "writers.h"

/* Defines PAGE_HEAD and PAGE_TAIL, made from the files in page/.  */
#include "profile/writers/page.h"

/* The page's unit of time, in nanoseconds.  */
#define TICK 1000

struct page
{
  FILE *out;
  struct call_tree tree;
  size_t rows; /* Of the table that is being written.  */
  const char *separator;
};

static void
begin_table (struct page *page, const char *name, size_t rows)
{
  fprintf (page->out, "\"%s\":{\"length\":%zu,\"columns\":{", name, rows);
  page->rows = rows;
  page->separator = "";
}

static void
end_table (struct page *page)
{
  fputs ("}},\n", page->out);
}

/* Write VALUE, which follows *LAST in its column.  */
static void
put_value (FILE *out, uint64_t value, uint64_t *last)
{
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
			       "abcdefghijklmnopqrstuvwxyz0123456789+/";
  uint64_t rest
      = value >= *last ? 2 * (value - *last) : 2 * (*last - value) - 1;
  for (; rest >= 32; rest /= 32)
    putc_unlocked (digits[32 + rest % 32], out);
  putc_unlocked (digits[rest], out);
  *last = value;
}

/* Write a column that has VALUE in row I.  */
#define COLUMN(page, name, value)                                             \
 do                                                                           \
  {                                                                           \
   uint64_t last = 0;                                                         \
   fprintf ((page)->out, "%s\n\"%s\":\"", (page)->separator, name);           \
   for (size_t i = 0; i < (page)->rows; i++)                                  \
    put_value ((page)->out, value, &last);                                    \
   putc ('"', (page)->out);                                                   \
   (page)->separator = ",";                                                   \
  }                                                                           \
 while (0)

static void
write_tasks (struct page *page, const struct profile *profile)
{
  const struct profile_process *processes = profile->processes;
  begin_table (page, "processes", profile->n_processes);
  COLUMN (page, "pid", (uint32_t) processes[i].pid);
  COLUMN (page, "parent",
	  processes[i].parent == NO_INDEX ? 0 : processes[i].parent + 1);
  COLUMN (page, "name", call_tree_text (&page->tree, processes[i].name));
  COLUMN (page, "command", call_tree_text (&page->tree, processes[i].command));
  COLUMN (page, "start", processes[i].start / TICK);
  COLUMN (page, "end", processes[i].end / TICK);
  end_table (page);

  const struct profile_thread *threads = profile->threads;
  begin_table (page, "threads", profile->n_threads);
  COLUMN (page, "tid", (uint32_t) threads[i].tid);
  COLUMN (page, "process", threads[i].process);
  COLUMN (page, "name", call_tree_text (&page->tree, threads[i].name));
  end_table (page);
}

static void
write_calls (struct page *page)
{
  static const char *const kinds[] = {
    [CALL_USER] = "user",	    [CALL_INLINED] = "inlined",
    [CALL_GENERATED] = "generated", [CALL_KERNEL] = "kernel",
    [CALL_STOP] = "stop",	    [CALL_WAITING] = "waiting",
    [CALL_PREEMPTED] = "preempted", [CALL_COMMAND] = "command",
  };
  struct call_tree *tree = &page->tree;

  begin_table (page, "functions", tree->functions.count);
  COLUMN (page, "name", call_tree_function (tree, i)->name);
  COLUMN (page, "file", call_tree_function (tree, i)->file);
  COLUMN (page, "kind",
	  call_tree_text (tree, kinds[call_tree_function (tree, i)->kind]));
  COLUMN (page, "unnamed", call_tree_function (tree, i)->unnamed);
  end_table (page);

  begin_table (page, "frames", tree->frames.count);
  COLUMN (page, "function", call_tree_frame (tree, i)->function);
  COLUMN (page, "source", call_tree_frame (tree, i)->source);
  COLUMN (page, "line", call_tree_frame (tree, i)->line);
  COLUMN (page, "inferred", call_tree_frame (tree, i)->inferred);
  end_table (page);

  begin_table (page, "nodes", tree->frame.count);
  COLUMN (page, "depth", tree->depth.at[i]);
  COLUMN (page, "frame", tree->frame.at[i]);
  end_table (page);
}

struct row
{
  uint32_t thread, node;
  uint64_t time;
  struct profile_sum sum;
};

/* Return sample number INDEX, or if there are no times, that entry.  */
static struct row
row_at (const struct page *page, const struct profile *profile,
	const uint32_t *paths, size_t index)
{
  const struct profile_sample *sample
      = profile->resolution != 0 ? &profile->samples[index] : NULL;
  size_t entry = sample != NULL ? sample->entry : index;
  struct row row = { .thread = profile->entries[entry].thread,
		     .node = call_tree_node (&page->tree, paths[entry]),
		     .sum = profile->entries[entry].sum };
  if (sample != NULL)
    {
      row.time = sample->time;
      row.sum = (struct profile_sum){ sample->samples, sample->events };
    }
  return row;
}

static void
write_samples (struct page *page, const char *name,
	       const struct profile *profile, const uint32_t *paths)
{
  bool timed = profile->resolution != 0;
  size_t count = timed ? profile->n_samples : profile->n_entries;

  /* Sort them by thread, and leave each thread's in time order.  */
  size_t *next = xcalloc (profile->n_threads + 1, sizeof *next);
  for (size_t i = 0; i < count; i++)
    next[profile->entries[timed ? profile->samples[i].entry : i].thread + 1]++;
  for (size_t i = 0; i < profile->n_threads; i++)
    next[i + 1] += next[i];
  struct row *rows = xcalloc (count + 1, sizeof *rows);
  for (size_t i = 0; i < count; i++)
    {
      struct row row = row_at (page, profile, paths, i);
      rows[next[row.thread]++] = row;
    }
  free (next);

  bool spans = timed && profile->event.wall;
  begin_table (page, name, count);
  COLUMN (page, "thread", rows[i].thread);
  COLUMN (page, "node", rows[i].node);
  COLUMN (page, "time", rows[i].time / TICK);
  COLUMN (page, "span",
	  spans ? (rows[i].time % TICK + rows[i].sum.events) / TICK : 0);
  COLUMN (page, "count", rows[i].sum.samples);
  COLUMN (page, "weight", profile_weight (profile, &rows[i].sum));
  end_table (page);
  free (rows);
}

static void
write_sources (const struct page *page, const char *directory)
{
  FILE *out = page->out;
  struct intern excerpts;
  excerpts_read (&excerpts, &page->tree, directory);
  fputs (",\n\"sources\":{", out);
  for (uint32_t i = 0; i < excerpts.count; i++)
    {
      const struct excerpt *excerpt = intern_value (&excerpts, i);
      fprintf (out, "%s\"%" PRIu32 "\":{\"newer\":%s", i > 0 ? ",\n" : "",
	       *(const uint32_t *) intern_key (&excerpts, i),
	       json_bool (excerpt->newer));
      json_string (out, ",\"path\":", excerpt->path);
      fputs (",\"lines\":{", out);
      const char *separator = "";
      for (size_t line = 0; line < excerpt->count; line++)
	if (excerpt->lines[line] != NULL)
	  {
	    fprintf (out, "%s\"%zu\"", separator, line + 1);
	    json_string (out, ":", excerpt->lines[line]);
	    separator = ",\n";
	  }
      fputs ("}}", out);
    }
  putc ('}', out);
  excerpts_clear (&excerpts);
}

static const char *
unit_of (const struct profile *profile)
{
  if (!profile_by_events (profile))
    return "samples";
  if (strcmp (profile->event.unit, "count") != 0)
    return profile->event.unit;
  return profile->total.events == profile->total.samples ? "samples"
							 : "events";
}

static void
write_facts (const struct page *page, const struct profile *profile,
	     const struct profile *base)
{
  FILE *out = page->out;
  json_string (out, "\"facts\":{\"title\":", profile->title);
  json_string (out, ",\"counter\":", profile->event.name);
  json_string (out, ",\"unit\":", unit_of (profile));
  json_string (out, ",\"advice\":", profile->advice);
  fprintf (out,
	   ",\"lost\":%" PRIu64 ",\"duration\":%" PRIu64 ",\"grain\":%" PRIu64,
	   profile->lost,
	   profile->resolution != 0 ? profile->duration / TICK + 1 : 0,
	   profile->resolution / TICK);
  if (base != NULL)
    {
      json_string (out, ",\"base\":{\"title\":", base->title);
      fprintf (out, ",\"timed\":%s}", json_bool (base->resolution != 0));
    }
  if (profile->sources != NULL)
    write_sources (page, profile->sources);
  fputs ("},\n", out);
}

void
html_write (FILE *out, const struct profile *profile,
	    const struct profile *base)
{
  struct page page = { .out = out };
  call_tree_init (&page.tree);
  int how = CALLS_COMMANDS | (base != NULL ? CALLS_COMPARED : 0);
  uint32_t *paths = call_tree_add (&page.tree, profile, how);
  /* The base's lines are those of another text.  */
  uint32_t *base_paths
      = (base != NULL ? call_tree_add (&page.tree, base, how | CALLS_NO_LINES)
		      : NULL);
  call_tree_link (&page.tree);

  fputs (PAGE_HEAD "{", out);
  write_facts (&page, profile, base);
  write_tasks (&page, profile);
  write_calls (&page);
  write_samples (&page, "samples", profile, paths);
  if (base != NULL)
    write_samples (&page, "baseSamples", base, base_paths);
  json_strings (out, "\"texts\":", &page.tree.texts);
  fputs ("}\n" PAGE_TAIL, out);

  free (base_paths);
  free (paths);
  call_tree_clear (&page.tree);
}
