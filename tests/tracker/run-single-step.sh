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
