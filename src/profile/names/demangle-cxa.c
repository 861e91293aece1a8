/* Demangling C++ and Rust's legacy symbols with the C++ library.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <system.h>
#include "demangle.h"

/* Remove the "::h" and 16 digits that end a name of Rust, if NAME is one.  */
static bool
drop_rust_hash (char *name)
{
  char *hash = strrchr (name, ':');
  if (hash == NULL || hash == name || !startswith (hash - 1, "::h")
      || strspn (hash + 2, "0123456789abcdef") != 16 || hash[18] != '\0')
    return false;
  hash[-1] = '\0';
  return true;
}

/* If an escape such as "$LT$" or "$u20$" starts at IN, store its character
   in *OUT and return its length.  Otherwise return 0.  */
static size_t
rust_escape (const char *in, char *out)
{
  static const char *const escapes[] = { "@$SP$", "*$BP$", "&$RF$", "<$LT$",
					 ">$GT$", "($LP$", ")$RP$", ",$C$" };
  for (size_t i = 0; i < sizeof escapes / sizeof *escapes; i++)
    if (startswith (in, escapes[i] + 1))
      {
	*out = escapes[i][0];
	return strlen (escapes[i] + 1);
      }

  if (!startswith (in, "$u"))
    return 0;
  char *end;
  unsigned long code = strtoul (in + 2, &end, 16);
  if (*end != '$' || code < ' ' || code > '~')
    return 0;
  *out = (char) code;
  return end + 1 - in;
}

static void
unescape_rust (char *name)
{
  char *out = name;
  for (const char *in = name; *in != '\0'; out++)
    {
      /* A component may not start with an escape, so it gets a filler.  */
      if (startswith (in, "_$") && (out == name || out[-1] == ':'))
	in++;
      size_t length = rust_escape (in, out);
      if (length == 0 && startswith (in, ".."))
	{
	  *out++ = ':';
	  *out = ':';
	  length = 2;
	}
      else if (length == 0)
	*out = in[length++];
      in += length;
    }
  *out = '\0';
}

/* Remove the last parameter list, with the qualifiers that follow it.  */
static void
drop_parameters (char *name)
{
  char *at = strrchr (name, ')');
  if (at == NULL || strpbrk (at, ":>}") != NULL)
    return;
  for (int depth = 0; at > name; at--)
    {
      depth += (*at == ')') - (*at == '(');
      if (depth == 0)
	{
	  *at = '\0';
	  return;
	}
    }
}

/* Return NAME without the result type that a function template has.  */
static const char *
skip_result_type (const char *name)
{
  const char *start = name;
  if (name[0] == '\0' || name[strlen (name) - 1] != '>')
    return name;

  int depth = 0;
  for (const char *at = name; *at != '\0'; at++)
    if (depth == 0 && startswith (at, "operator"))
      break;
    else if (strchr ("<({[", *at) != NULL)
      depth++;
    else if (strchr (">)}]", *at) != NULL)
      depth--;
    else if (*at == ' ' && depth == 0 && !startswith (at, " const::"))
      start = at + 1;
  return start;
}

bool
demangle (char name[TEXT_SIZE], const char *symbol)
{
  int status;
  char *full = __cxa_demangle (symbol, NULL, NULL, &status);
  if (full == NULL)
    return false;

  const char *start = full;
  if (drop_rust_hash (full))
    unescape_rust (full);
  else
    {
      drop_parameters (full);
      start = skip_result_type (full);
    }
  snprintf (name, TEXT_SIZE, "%s", start);
  free (full);
  return true;
}
