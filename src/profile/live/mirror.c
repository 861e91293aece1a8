/* Packing a copy of a stack as its difference from earlier ones.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <string.h>

#include "system.h"
#include "mirror.h"

/* The packed form is a bit for each block that the data overlap, then the
   bytes of the blocks whose bit is set.  */
enum
{
  BLOCK = 64
};

static size_t
bitmap_size (size_t size)
{
  return (size / BLOCK + 2 + 7) / 8;
}

size_t
mirror_bound (size_t size)
{
  return bitmap_size (size) + size;
}

/* Return how many of the LEFT bytes at POSITION lie in its block.  */
static size_t
in_block (uint64_t position, size_t left)
{
  return MIN (BLOCK - position % BLOCK, left);
}

size_t
mirror_pack (char *mirror, uint64_t position, const char *data, size_t size,
	     char *packed)
{
  char *out = packed + bitmap_size (size);
  memset (packed, 0, bitmap_size (size));
  for (size_t block = 0, done = 0; done < size; block++)
    {
      size_t length = in_block (position + done, size - done);
      char *known = mirror + (position + done) % MIRROR_SIZE;
      if (memcmp (known, data + done, length) != 0)
	{
	  packed[block / 8] |= 1 << block % 8;
	  memcpy (known, data + done, length);
	  out = mempcpy (out, known, length);
	}
      done += length;
    }
  return out - packed;
}

void
mirror_unpack (char *mirror, uint64_t position, char *data, size_t size,
	       const char *packed)
{
  const char *in = packed + bitmap_size (size);
  for (size_t block = 0, done = 0; done < size; block++)
    {
      size_t length = in_block (position + done, size - done);
      char *known = mirror + (position + done) % MIRROR_SIZE;
      if (packed[block / 8] & 1 << block % 8)
	{
	  memcpy (known, in, length);
	  in += length;
	}
      memcpy (data + done, known, length);
      done += length;
    }
}
