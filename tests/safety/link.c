/* One library of a chain that calls through them all.  It is built in several
   ways, each with its own NAME.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef NAME
# define NAME link_plain
#endif
#ifndef PADDING
# define PADDING 1
#endif

const char padding[PADDING] = { 1 };

/* Enough types, abbreviations and lines for libdw's tables to grow.  */
#ifdef BULKY
# include <pthread.h>
# include <signal.h>
# include <stdio.h>

void
many_lines (void)
{
  __asm__(".rept 1030; .loc 1 1; nop; .loc 1 2; nop; .endr");
}
#endif

/* chain.c knows the line numbers of the two calls.  */
static inline __attribute__ ((always_inline)) int
call_next (int (*next) (void))
{
#line 100
  return next ();
}

#ifndef EXPORTED
static
#endif
    __attribute__ ((noinline)) int
    NAME (int (*next) (void))
{
  volatile char frame[24];
  frame[0] = 1;
#line 200
  return call_next (next) + frame[0];
}

int
enter (int (*next) (void))
{
  return NAME (next) + 1;
}
