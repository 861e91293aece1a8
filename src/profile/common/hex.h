/* Hexadecimal text.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_HEX_H
#define PROFILE_HEX_H 1

#include <stddef.h>
#include <stdint.h>

/* Read into *VALUE the hexadecimal number at TEXT, which may start with "0x"
   or "0X" and must be followed by blanks.  Returns what follows those, or
   NULL.  strtoull is several times slower, and takes signs.  */
static inline char *
hex_field (char *text, uint64_t *value)
{
  if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
    text += 2;

  const char *start = text;
  uint64_t number = 0;
  for (;; text++)
    {
      unsigned int digit = *text - '0';
      unsigned int letter = (*text | 0x20) - 'a';
      if (digit > 9 && letter > 5)
	break;
      number = number << 4 | (digit <= 9 ? digit : letter + 10);
    }
  if (text == start || text - start > 16 || (*text != ' ' && *text != '\t'))
    return NULL;

  while (*text == ' ' || *text == '\t')
    text++;
  *value = number;
  return text;
}

/* Write the SIZE BYTES to TEXT, as twice as many digits and a null.  */
static inline void
hex_string (char *text, const unsigned char *bytes, size_t size)
{
  for (size_t i = 0; i < size; i++)
    {
      *text++ = "0123456789abcdef"[bytes[i] >> 4];
      *text++ = "0123456789abcdef"[bytes[i] & 15];
    }
  *text = '\0';
}

#endif /* hex.h */
