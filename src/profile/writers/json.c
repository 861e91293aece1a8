/* Writing JSON.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include "json.h"

void
json_characters (FILE *out, const char *text)
{
  for (const unsigned char *c = (const unsigned char *) text; *c != '\0'; c++)
    if (*c < ' ' || *c == '<')
      fprintf (out, "\\u%04x", *c);
    else
      {
	if (*c == '"' || *c == '\\')
	  putc_unlocked ('\\', out);
	putc_unlocked (*c, out);
      }
}

void
json_string (FILE *out, const char *before, const char *text)
{
  fputs_unlocked (before, out);
  putc_unlocked ('"', out);
  json_characters (out, text);
  putc_unlocked ('"', out);
}

void
json_strings (FILE *out, const char *before, const struct intern *texts)
{
  fprintf (out, "%s[", before);
  for (uint32_t i = 0; i < texts->count; i++)
    json_string (out, i > 0 ? ",\n" : "", intern_key (texts, i));
  putc (']', out);
}
