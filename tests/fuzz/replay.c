/* Run a fuzz target on the files that are named, without libFuzzer.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

extern int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

int
main (int argc, char **argv)
{
  assert (argc > 1);
  for (int i = 1; i < argc; i++)
    {
      fprintf (stderr, "%s\n", argv[i]);
      struct stat st;
      FILE *file = fopen (argv[i], "rb");
      if (file == NULL || fstat (fileno (file), &st) != 0)
	abort ();
      size_t size = st.st_size;
      uint8_t *data = malloc (size ?: 1);
      if (data == NULL || fread (data, 1, size, file) != size)
	abort ();
      fclose (file);
      LLVMFuzzerTestOneInput (data, size);
      free (data);
    }
  return 0;
}
