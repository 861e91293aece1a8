/* The source text around the lines that a profile has.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <system.h>
#include <libeu.h>
#include "../common/text.h"
#include "excerpts.h"

/* So many lines are kept before and after each that the profile has.  */
#define CONTEXT_LINES 8
#define MAX_FILE_SIZE (64 << 20)
#define TAB_WIDTH 8

/* Return the text of the regular file at PATH, or NULL.  Debug information can
   name anything, so a device is not even opened.  */
static char *
read_text (const char *path, struct stat *status)
{
  if (stat (path, status) != 0 || !S_ISREG (status->st_mode)
      || status->st_size > MAX_FILE_SIZE)
    return NULL;
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    return NULL;
  char *text = xcalloc (status->st_size + 1, 1);
  if (pread_retry (fd, text, status->st_size, 0) < 0)
    {
      free (text);
      text = NULL;
    }
  close (fd);
  return text;
}

/* Try SOURCE, and then ever shorter ends of it below DIRECTORY.  Store in
 *PATH which one it was.  */
static char *
find_text (const char *source, const char *directory, char **path,
	   struct stat *status)
{
  *path = xstrdup (source);
  char *text;
  while ((text = read_text (*path, status)) == NULL)
    {
      free (*path);
      if (*directory == '\0' || source == NULL)
	break;
      source += strspn (source, "/");
      *path = xasprintf ("%s/%s", directory, source);
      source = strchr (source, '/');
    }
  return text;
}

static char *
printable_line (const char *line, size_t length)
{
  char spaced[TEXT_SIZE + TAB_WIDTH + 1], text[TEXT_SIZE];
  size_t column = 0;
  if (length > 0 && line[length - 1] == '\r')
    length--;
  for (size_t i = 0; i < length && column < TEXT_SIZE; i++)
    if (line[i] == '\t')
      do
	spaced[column++] = ' ';
      while (column % TAB_WIDTH != 0);
    else
      spaced[column++] = line[i];
  spaced[column] = '\0';
  printable (text, spaced);
  return xstrdup (text);
}

/* FRAMES are those of one file, by line.  */
static void
keep_lines (struct excerpt *excerpt, const char *text,
	    const struct call_frame *frames, const struct call_frame *end)
{
  size_t room = MIN (strlen (text), (uint64_t) end[-1].line + CONTEXT_LINES);
  excerpt->lines = xcalloc (room + 1, sizeof *excerpt->lines);
  while (*text != '\0' && excerpt->count < room)
    {
      size_t number = ++excerpt->count, length = strcspn (text, "\n");
      while (frames + 1 < end && number > CONTEXT_LINES
	     && frames->line < number - CONTEXT_LINES)
	frames++;
      if (frames->line <= number + CONTEXT_LINES)
	excerpt->lines[number - 1] = printable_line (text, length);
      text += length + (text[length] == '\n');
    }
}

static void
read_excerpt (struct intern *excerpts, const struct call_tree *tree,
	      const char *directory, const struct call_frame *frames,
	      const struct call_frame *end)
{
  struct stat source, code;
  char *path, shown[TEXT_SIZE];
  char *text = find_text (intern_key (&tree->texts, frames->source), directory,
			  &path, &source);
  if (text == NULL)
    return;

  struct excerpt *excerpt = intern_value (
      excerpts, intern (excerpts, &frames->source, sizeof (uint32_t), NULL));
  printable (shown, path);
  excerpt->path = xstrdup (shown);
  uint32_t file = call_tree_function (tree, frames->function)->file;
  excerpt->newer = (stat (intern_key (&tree->texts, file), &code) == 0
		    && source.st_mtime > code.st_mtime);
  keep_lines (excerpt, text, frames, end);
  free (text);
  free (path);
}

static int
compare_places (const void *a, const void *b)
{
  const struct call_frame *first = a, *second = b;
  return ((first->source > second->source) - (first->source < second->source)
	      ?: (first->line > second->line) - (first->line < second->line));
}

void
excerpts_read (struct intern *excerpts, const struct call_tree *tree,
	       const char *directory)
{
  struct call_frame *frames = xcalloc (tree->frames.count, sizeof *frames);
  size_t count = 0;
  for (uint32_t i = 0; i < tree->frames.count; i++)
    {
      frames[count] = *call_tree_frame (tree, i);
      count += frames[count].source != 0 && frames[count].line != 0;
    }
  qsort (frames, count, sizeof *frames, compare_places);

  *excerpts = (struct intern){ .value_size = sizeof (struct excerpt) };
  for (size_t first = 0, end = 0; first < count; first = end)
    {
      while (end < count && frames[end].source == frames[first].source)
	end++;
      read_excerpt (excerpts, tree, directory, frames + first, frames + end);
    }
  free (frames);
}

void
excerpts_clear (struct intern *excerpts)
{
  for (uint32_t i = 0; i < excerpts->count; i++)
    {
      struct excerpt *excerpt = intern_value (excerpts, i);
      for (size_t line = 0; line < excerpt->count; line++)
	free (excerpt->lines[line]);
      free (excerpt->lines);
      free (excerpt->path);
    }
  intern_clear (excerpts);
}
