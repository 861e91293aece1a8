/* Run a fuzz target without libFuzzer: on each file named, on each of its
   beginnings, and on copies with a word changed.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <stdio.h>
#include <string.h>
#include <system.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static void
replay (uint8_t *data, size_t size)
{
  static const uint32_t values[] = { 0, 0x00080008, 0xffffffff };
  LLVMFuzzerTestOneInput (data, size);
  for (size_t at = 0; at + 4 <= size; at += 4)
    {
      uint8_t saved[4];
      memcpy (saved, data + at, 4);
      if (at % 16 == 12)
	LLVMFuzzerTestOneInput (data, at);
      /* A 64-bit field gets two of the values, one in each half.  */
      memcpy (data + at, &values[at / 4 % 3], 4);
      LLVMFuzzerTestOneInput (data, size);
      memcpy (data + at, saved, 4);
    }
}

int
main (int argc, char **argv)
{
  static uint8_t data[65536];
  for (int i = 1; i < argc; i++)
    {
      FILE *file = fopen (argv[i], "re");
      if (file == NULL)
	error (1, errno, "%s", argv[i]);
      replay (data, fread (data, 1, sizeof data, file));
      fclose (file);
    }
  return argc < 2;
}
