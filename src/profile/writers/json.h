/* Writing JSON.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JSON_H
#define PROFILE_JSON_H 1

#include <stdio.h>
#include "../common/intern.h"

/* Write TEXT, which is valid UTF-8, as it goes between quotes.  The result has
   no '<', so nothing in it can end a script element of HTML.  */
void json_characters (FILE *out, const char *text);

/* Write BEFORE as it is, and then TEXT as a string.  */
void json_string (FILE *out, const char *before, const char *text);

/* Likewise for an array of the keys of TEXTS.  */
void json_strings (FILE *out, const char *before, const struct intern *texts);

static inline const char *
json_bool (bool value)
{
  return value ? "true" : "false";
}

#endif /* json.h */
