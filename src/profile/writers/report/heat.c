/* What the parts of a report share: weights by name, and how they are shown.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <string.h>
#include <libeu.h>
#include <system.h>
#include "../../common/clock.h"
#include "../../common/text.h"
#include "heat.h"

/* A longer name loses its template arguments, or failing that its middle.  */
#define MAX_NAME 120

static int
compare (uint64_t a, uint64_t b)
{
  return (a > b) - (a < b);
}

int
by_total (const void *left, const void *right)
{
  const struct heat *a = left, *b = right;
  if (a->total != b->total)
    return compare (b->total, a->total);
  int order = strcmp (a->name, b->name);
  return order != 0 ? order : compare (a->id, b->id);
}

int
by_self (const void *left, const void *right)
{
  const struct heat *a = left, *b = right;
  return a->self != b->self ? compare (b->self, a->self) : by_total (a, b);
}

struct heat *
cold_functions (const struct profile *profile)
{
  struct heat *heat = xcalloc (profile->n_functions + 1, sizeof *heat);
  for (size_t i = 0; i < profile->n_functions; i++)
    {
      heat[i].id = i;
      heat[i].name = profile->functions[i].name;
    }
  return heat;
}

void
print_seconds (FILE *out, uint64_t nanoseconds)
{
  fprintf (out, "%9.3fs", (double) nanoseconds / SECOND);
}

static const char *
character_start (const char *text)
{
  while ((*text & 0xc0) == 0x80)
    text++;
  return text;
}

/* Copy NAME to BRIEF with "<>" for each list of template arguments.  Returns
   false if the brackets do not pair up.  */
static bool
drop_arguments (char *brief, const char *name)
{
  size_t depth = 0;
  for (const char *at = name; *at != '\0'; at++)
    {
      if (*at == '>' && depth > 0 && at[-1] != '-')
	depth--;
      if (depth == 0)
	*brief++ = *at;
      /* Not those of an operator, nor those of Rust's <T as Trait>::f.  */
      if (*at == '<' && at > name && at[-1] != '<'
	  && !(at - name >= 8 && startswith (at - 8, "operator")))
	depth++;
    }
  *brief = '\0';
  return depth == 0;
}

void
print_brief (FILE *out, const char *text)
{
  size_t length = strlen (text);
  if (length > MAX_NAME)
    {
      fwrite (text, 1, character_start (text + MAX_NAME / 2) - text, out);
      fputs ("...", out);
      text = character_start (text + length - MAX_NAME / 2);
    }
  fputs (text, out);
}

void
print_function (FILE *out, const struct profile_function *function)
{
  const char *name = function->name;
  char brief[TEXT_SIZE] = "";
  if (strlen (name) > MAX_NAME && drop_arguments (brief, name))
    name = brief;
  print_brief (out, name);
  fputs (function_suffix (function), out);

  const char *file = xbasename (function->file);
  if (function->plain_name[0] != '[' && function->kind != FUNCTION_KERNEL
      && file[0] != '\0')
    fprintf (out, file[0] == '[' ? "  %s" : "  (%s)", file);
  putc ('\n', out);
}
