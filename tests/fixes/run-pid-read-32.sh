#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# A 64-bit eu-stack unwinds a 32-bit process through a realigned frame.

. "$srcdir/test-subr.sh"
tempfiles realigned.c realigned ready frames

cat >realigned.c <<'END'
#include <sys/prctl.h>
#include <unistd.h>
__attribute__ ((noinline)) void
realigned (int size)
{
  char aligned[64] __attribute__ ((aligned (64))), variable[size];
  prctl (PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  write (1, "\n", 1);
  sleep (60);
  __asm__ volatile ("" : : "r" (aligned), "r" (variable) : "memory");
}
int main (int argc, char **argv) { realigned (argc); return 0; }
END
if [ "$(uname -m)" != x86_64 ] || ! gcc -m32 -O1 -w -o realigned realigned.c; then
  echo "needs x86_64 and gcc -m32"
  exit 77
fi

mkfifo ready
./realigned >ready &
pid=$!
read -r _ <ready
# Let it get as far as the sleep.
while grep -q '^State:.[RD]' /proc/$pid/status; do sleep 0.02; done
testrun "$abs_top_builddir/src/stack" -p $pid >frames || true
kill $pid
cat frames
grep -q ' _start$' frames
