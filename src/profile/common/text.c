/* Making a profiled program's names safe to show.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include "text.h"

/* Whether CODE, which is not ASCII, is a character to show: no control,
   surrogate, line separator or change of direction.  */
static bool
is_shown (uint32_t code)
{
  return (code >= 0xa0 && code <= 0x10ffff
	  && !(code >= 0x2028 && code <= 0x202e)
	  && !(code >= 0x2066 && code <= 0x2069)
	  && !(code >= 0xd800 && code <= 0xdfff)
	  && !(code >= 0xfffe && code <= 0xffff));
}

/* Return the length of the character at S, or 0 if it must be escaped.  */
static size_t
character_length (const unsigned char *s)
{
  static const uint32_t lowest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };

  if (s[0] < 0x80)
    return s[0] >= ' ' && s[0] != 0x7f;
  if (s[0] < 0xc0 || s[0] >= 0xf8)
    return 0;

  size_t length = s[0] >= 0xf0 ? 4 : s[0] >= 0xe0 ? 3 : 2;
  uint32_t code = s[0] & (0x7f >> length);
  for (size_t i = 1; i < length; i++)
    {
      if ((s[i] & 0xc0) != 0x80)
	return 0;
      code = code << 6 | (s[i] & 0x3f);
    }
  return code >= lowest[length] && is_shown (code) ? length : 0;
}

size_t
printable (char text[TEXT_SIZE], const char *raw)
{
  const unsigned char *in = (const unsigned char *) raw;
  char *out = text;
  while (*in != '\0')
    {
      if (out > text + TEXT_SIZE - sizeof "\\xNN...")
	return stpcpy (out, "...") - text;

      size_t length = character_length (in);
      if (length == 0)
	out += sprintf (out, "\\x%02x", *in++);
      for (; length > 0; length--)
	*out++ = (char) *in++;
    }
  *out = '\0';
  return out - text;
}
