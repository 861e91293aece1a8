#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# At each instruction of 64-bit and 32-bit programs, the frames and the
# callee-saved registers are those that the stock unwinder finds.

. "$srcdir/common-subr.sh"
need_x86
need ld.lld

# A 32-bit tracer cannot read a 64-bit program's registers.  The last -m wins.
only=
if [ "$(od -An -j4 -N1 -tu1 "$abs_builddir/tracker/single-step")" -eq 1 ]; then
  only=-m32
fi

for flags in -m64 -m32 -fuse-ld=lld '-g -fno-asynchronous-unwind-tables'; do
  # Lazy binding leads through PLTs, and ld.so's frame that is based on rbx.
  # shellcheck disable=SC2086
  gcc -O2 $flags $only -Wl,-z,lazy -o stepped "$abs_srcdir/tracker/stepped.c"
  testrun "$abs_builddir/tracker/single-step" ./stepped
done

# glibc starts a thread with clone3, or with clone when that is called.
cat >threads.c <<'END'
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
static int spin (void *arg) { for (;;) __asm__ volatile (""); }
int main (int argc, char **argv)
{
  static char stack[1 << 16];
  pthread_t id;
  if (argc > 1)
    clone (spin, stack + sizeof stack / 2, CLONE_VM | CLONE_SIGHAND | CLONE_THREAD, 0);
  else
    pthread_create (&id, 0, (void *(*) (void *)) spin, 0);
  return spin (0);
}
END
for flags in -m64 -m32; do
  gcc -O2 $flags $only -pthread -o threads threads.c
  testrun "$abs_builddir/tracker/new-thread" ./threads
  testrun "$abs_builddir/tracker/new-thread" ./threads clone
done
