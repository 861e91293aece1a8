/* The processed format of the Firefox Profiler: what all threads share.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <system.h>
#include <libeu.h>
#include "excerpts.h"
#include "firefox.h"
#include "json.h"
#include "protobuf.h"
#include "writers.h"

/* The first version that can hold source text.  Readers upgrade it.  */
#define PROCESSED_VERSION 64
#define GECKO_VERSION 32
#define RESOURCE_LIBRARY 1

/* A frame's category is the kind of the function that has its code, so that of
   inlined ones is never used.  The first that is grey is the default.  */
static const struct
{
  const char *name, *color;
} categories[] = {
  [CALL_USER] = { "User", "yellow" },
  [CALL_INLINED] = { "Other", "grey" },
  [CALL_GENERATED] = { "Generated", "green" },
  [CALL_KERNEL] = { "Kernel", "orange" },
  [CALL_STOP] = { "Incomplete", "red" },
  [CALL_WAITING] = { "Waiting", "blue" },
  [CALL_PREEMPTED] = { "Preempted", "purple" },
};
#define N_CATEGORIES (sizeof categories / sizeof *categories)

struct tables
{
  FILE *out;
  struct call_tree tree;
  struct intern files;	 /* From a text, for libs and resources alike.  */
  struct intern sources; /* From a text.  */
  uint32_t *source_of;	 /* The text for each function, or 0.  */
};

static uint32_t
number_in (struct intern *table, uint32_t text)
{
  return intern (table, &text, sizeof text, NULL);
}

static uint32_t
text_at (const struct intern *table, uint32_t index)
{
  return *(const uint32_t *) intern_key (table, index);
}

static const char *
file_name (const struct tables *tables, uint32_t file)
{
  return xbasename (
      intern_key (&tables->tree.texts, text_at (&tables->files, file)));
}

static void
write_note (FILE *out, const char *label, const char *text)
{
  json_string (out, "{\"format\":\"string\",\"label\":", label);
  json_string (out, ",\"value\":", text);
  putc ('}', out);
}

static void
write_meta (FILE *out, const struct profile *profile)
{
  fprintf (out, "\"meta\":{\"version\":%d,\"preprocessedProfileVersion\":%d",
	   GECKO_VERSION, PROCESSED_VERSION);
  json_string (out, ",\"product\":", profile->title);
  firefox_time (out, ",\"interval\":", firefox_interval (profile));
  firefox_time (out, ",\"startTime\":", MAX (profile->date, 0));
  firefox_time (out, ",\"profilingStartTime\":0,\"profilingEndTime\":",
		profile->duration + firefox_interval (profile));
  fputs (",\"processType\":0,\"stackwalk\":1,\"symbolicated\":true"
	 ",\"symbolicationNotSupported\":true,\"usesOnlyOneStackType\":true"
	 ",\"sourceCodeIsNotOnSearchfox\":true,\"markerSchema\":[]"
	 ",\"importedFrom\":\"eu-stacktrace\""
	 ",\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\""
	 ",\"threadCPUDelta\":\"ns\"},\n\"categories\":[",
	 out);
  for (size_t i = 0; i < N_CATEGORIES; i++)
    fprintf (out,
	     "%s{\"name\":\"%s\",\"color\":\"%s\""
	     ",\"subcategories\":[\"Other\",\"Inferred\"]}",
	     i > 0 ? "," : "", categories[i].name, categories[i].color);

  fputs ("],\n\"extra\":[{\"label\":\"Recording\",\"entries\":[", out);
  write_note (out, "Event", profile->event.name);
  fprintf (out,
	   ",{\"format\":\"integer\",\"label\":\"Lost records\""
	   ",\"value\":%" PRIu64 "},",
	   profile->lost);
  write_note (out, "Advice", profile->advice);
  fputs ("]}]},\n", out);
}

/* Node 0, the root, is left out of the stacks.  */
static void
write_stacks (FILE *out, const struct call_tree *tree)
{
  size_t rows = tree->frame.count - 1;
  fprintf (out, "\"stackTable\":{\"length\":%zu", rows);
  FIREFOX_COLUMN (out, rows, "frame", tree->frame.at[i + 1] - 1);
  FIREFOX_COLUMN (out, rows, "prefix", firefox_stack (tree->parent.at[i + 1]));
  fputs ("},\n", out);
}

/* Likewise frame 0 and function 0.  */
#define FRAME(i) call_tree_frame (tree, (i) + 1)
#define FUNCTION(i) call_tree_function (tree, (i) + 1)

/* A function has one source file, so a line of another cannot be given.  */
static int64_t
line_of (const struct tables *tables, const struct call_frame *frame)
{
  return (frame->line != 0
		  && frame->source == tables->source_of[frame->function]
	      ? frame->line
	      : FIREFOX_NULL);
}

/* A frame is shown as inlined only if it has a symbol.  */
static void
write_frames (struct tables *tables)
{
  FILE *out = tables->out;
  const struct call_tree *tree = &tables->tree;
  struct intern hosts = { 0 };
  size_t rows = tree->frames.count - 1;
  fprintf (out, "\"frameTable\":{\"length\":%zu", rows);
  FIREFOX_COLUMN (out, rows, "func", FRAME (i)->function - 1);
  FIREFOX_COLUMN (out, rows, "line", line_of (tables, FRAME (i)));
  FIREFOX_COLUMN (out, rows, "category",
		  call_tree_function (tree, FRAME (i)->host)->kind);
  FIREFOX_COLUMN (out, rows, "subcategory", FRAME (i)->inferred);
  FIREFOX_COLUMN (out, rows, "inlineDepth", FRAME (i)->inline_depth);
  FIREFOX_COLUMN (out, rows, "nativeSymbol",
		  FRAME (i)->inline_depth != 0
		      ? number_in (&hosts, FRAME (i)->host)
		      : FIREFOX_NULL);
  firefox_constant (out, rows, "address", "-1");
  firefox_constant (out, rows, "column", "null");
  firefox_constant (out, rows, "innerWindowID", "null");
  firefox_constant (out, rows, "originalLocation", "null");

  rows = hosts.count;
  fprintf (out, "},\n\"nativeSymbols\":{\"length\":%zu", rows);
  FIREFOX_COLUMN (out, rows, "name",
		  call_tree_function (tree, text_at (&hosts, i))->name);
  FIREFOX_COLUMN (
      out, rows, "libIndex",
      number_in (&tables->files,
		 call_tree_function (tree, text_at (&hosts, i))->file));
  firefox_constant (out, rows, "address", "0");
  firefox_constant (out, rows, "functionSize", "null");
  fputs ("},\n", out);
  intern_clear (&hosts);
}

static void
write_functions (struct tables *tables)
{
  FILE *out = tables->out;
  struct call_tree *tree = &tables->tree;
  const uint32_t *source_of = tables->source_of + 1;
  size_t rows = tree->functions.count - 1;
  fprintf (out, "\"funcTable\":{\"length\":%zu", rows);
  FIREFOX_COLUMN (out, rows, "name", FUNCTION (i)->name);
  FIREFOX_COLUMN (out, rows, "resource",
		  FUNCTION (i)->file != 0
		      ? number_in (&tables->files, FUNCTION (i)->file)
		      : INT64_C (-1));
  FIREFOX_COLUMN (out, rows, "source",
		  source_of[i] != 0
		      ? number_in (&tables->sources, source_of[i])
		      : FIREFOX_NULL);
  firefox_constant (out, rows, "isJS", "false");
  firefox_constant (out, rows, "relevantForJS", "false");
  firefox_constant (out, rows, "lineNumber", "null");
  firefox_constant (out, rows, "columnNumber", "null");
  firefox_constant (out, rows, "originalLocation", "null");

  rows = tables->files.count;
  fprintf (out, "},\n\"resourceTable\":{\"length\":%zu", rows);
  FIREFOX_COLUMN (out, rows, "name",
		  call_tree_text (tree, file_name (tables, i)));
  FIREFOX_COLUMN (out, rows, "lib", i);
  FIREFOX_COLUMN (out, rows, "type", RESOURCE_LIBRARY);
  firefox_constant (out, rows, "host", "null");
  fputs ("},\n", out);
}

/* The lines that are left out are empty.  */
static void
write_content (FILE *out, const struct excerpt *excerpt)
{
  if (excerpt == NULL)
    {
      fputs ("null", out);
      return;
    }
  putc ('"', out);
  for (size_t i = 0; i < excerpt->count; i++)
    {
      json_characters (out, excerpt->lines[i] ?: "");
      fputs ("\\n", out);
    }
  putc ('"', out);
}

static void
write_sources (const struct tables *tables, const char *directory)
{
  FILE *out = tables->out;
  size_t rows = tables->sources.count;
  fprintf (out, "\"sources\":{\"length\":%zu", rows);
  FIREFOX_COLUMN (out, rows, "filename", text_at (&tables->sources, i));
  firefox_constant (out, rows, "id", "null");
  firefox_constant (out, rows, "startLine", "1");
  firefox_constant (out, rows, "startColumn", "1");
  firefox_constant (out, rows, "sourceMapURL", "null");

  struct intern excerpts = { 0 };
  if (directory != NULL)
    excerpts_read (&excerpts, &tables->tree, directory);
  fputs (",\n\"content\":[", out);
  for (size_t i = 0; i < rows; i++)
    {
      fputs (i > 0 ? ",\n" : "", out);
      write_content (out,
		     intern_find (&excerpts, intern_key (&tables->sources, i),
				  sizeof (uint32_t)));
    }
  fputs ("]},\n\"sourceLocationTable\":"
	 "{\"length\":0,\"source\":[],\"line\":[],\"column\":[]},\n",
	 out);
  excerpts_clear (&excerpts);
}

static void
write_libraries (const struct tables *tables)
{
  FILE *out = tables->out;
  fputs ("\"libs\":[", out);
  for (uint32_t i = 0; i < tables->files.count; i++)
    {
      const char *path
	  = intern_key (&tables->tree.texts, text_at (&tables->files, i));
      json_string (out, i > 0 ? ",\n{\"path\":" : "{\"path\":", path);
      json_string (out, ",\"debugPath\":", path);
      json_string (out, ",\"name\":", file_name (tables, i));
      json_string (out, ",\"debugName\":", file_name (tables, i));
      fputs (",\"arch\":\"\",\"breakpadId\":\"\",\"codeId\":null}", out);
    }
  fputs ("],\n", out);
}

void
firefox_write (FILE *out, const struct profile *profile,
	       const struct profile *base __attribute__ ((unused)))
{
  struct tables tables = { .out = out };
  struct call_tree *tree = &tables.tree;
  call_tree_init (tree);
  uint32_t *paths = call_tree_add (tree, profile, (struct call_options){ 0 });
  call_tree_link (tree);
  tables.source_of = xcalloc (tree->functions.count, sizeof (uint32_t));
  for (uint32_t i = 0; i + 1 < tree->frames.count; i++)
    if (tables.source_of[FRAME (i)->function] == 0)
      tables.source_of[FRAME (i)->function] = FRAME (i)->source;

  putc ('{', out);
  write_meta (out, profile);
  fputs ("\"shared\":{", out);
  write_stacks (out, tree);
  write_frames (&tables);
  write_functions (&tables);
  write_sources (&tables, profile->sources);
  json_strings (out, "\"stringArray\":", &tree->texts);
  fputs ("},\n", out);
  write_libraries (&tables);
  firefox_write_threads (out, profile, tree, paths);
  fputs ("}\n", out);

  free (tables.source_of);
  free (paths);
  intern_clear (&tables.files);
  intern_clear (&tables.sources);
  call_tree_clear (tree);
}

void
firefox_write_gzip (FILE *out, const struct profile *profile,
		    const struct profile *base)
{
  char *text;
  size_t size;
  FILE *memory = open_memstream (&text, &size);
  if (memory != NULL)
    firefox_write (memory, profile, base);
  if (memory == NULL || ferror (memory) || fclose (memory) != 0)
    error (2, 0, _("memory exhausted"));
  struct message message = { .data = (unsigned char *) text, .size = size };
  gzip_finish (gzip_new (out), &message);
  free (text);
}
