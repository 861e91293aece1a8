/* Arrays that grow at their end.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_ARRAY_H
#define PROFILE_ARRAY_H 1

#include <libeu.h>

/* Return ARRAY, which has COUNT elements of SIZE bytes, with room for one
   more.  Its room is always a power of two, so that need not be stored.  */
static inline void *
array_grow (void *array, size_t count, size_t size)
{
  if ((count & (count - 1)) != 0)
    return array;
  return xrealloc (array, (count == 0 ? 1 : 2 * count) * size);
}

/* The new last element of ARRAY, which starts as NULL with a COUNT of 0.  */
#define APPENDED(array, count)                                                \
 (*((array) = array_grow (array, count, sizeof *(array)), &(array)[(count)++]))

#endif /* array.h */
