/* main calls outer, middle and leaf, of which the last two can be a library.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "burn.h"

/* With WAIT defined, middle writes a line and waits for its input to end.  */

#ifndef SIZE
# define SIZE 72
#endif

/* With MEMBER defined, the library needs no relocation.  */
#ifdef MEMBER
static
#endif
    void
    leaf (void);
void middle (void);
void outer (void);

#ifndef ONLY_PROGRAM
const char filler[6000] = { 1 };

FUNCTION void
leaf (void)
{
  PAD (40);
  SPIN ();
}

# ifdef FAR
__attribute__ ((section (".far")))
# endif
FUNCTION void
middle (void)
{
  PAD (SIZE);
# ifdef WAIT
  MUST (write (1, "\n", 1) == 1 && read (0, pad, 1) == 0);
# endif
# ifdef MEMBER
  leaf ();
  KEEP ();
# else
  BURN leaf ();
# endif
}
#endif

#ifndef ONLY_LIBRARY
FUNCTION void
outer (void)
{
  PAD (200);
  middle ();
  KEEP ();
}

int
main (void)
{
  outer ();
  KEEP ();
  return 0;
}
#endif
