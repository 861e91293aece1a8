/* Packing a copy of a stack as its difference from earlier ones.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_MIRROR_H
#define PROFILE_LIVE_MIRROR_H 1

#include <stddef.h>
#include <stdint.h>

/* Most of a thread's stack is the same in one sample as in the last.  The
   packing and the unpacking side each keep a mirror of the memory that has
   passed between them, and only blocks that differ from it are sent.  So
   everything packed must be unpacked, in the same order.

   A mirror starts as MIRROR_SIZE zero bytes.  POSITION is any number that is
   likely to be the same whenever the bytes are, such as their address.  */
enum
{
  MIRROR_SIZE = 2 << 20
};

/* Return the most bytes that packing SIZE bytes can give.  */
size_t mirror_bound (size_t size);

/* Pack the SIZE bytes of DATA into PACKED, and return their new size.  */
size_t mirror_pack (char *mirror, uint64_t position, const char *data,
		    size_t size, char *packed);

/* Recover from PACKED the SIZE bytes of DATA.  */
void mirror_unpack (char *mirror, uint64_t position, char *data, size_t size,
		    const char *packed);

#endif /* mirror.h */
