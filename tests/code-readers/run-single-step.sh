#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The rules hold at every step of programs that are built without CFI.

. "$srcdir/code-readers/subr.sh"
need_x86
need clang
need musl-gcc ld.lld mold
tempfiles frames

# check COVERAGE COMPILER...
check() {
  echo "$*"
  coverage=$1
  shift
  "$@" -fno-asynchronous-unwind-tables -o frames \
    "$abs_srcdir/code-readers/frames-prog.c"
  tool single-step "$coverage" 0 frames
}

check 95 gcc -O2 -fuse-ld=lld
check 95 clang -O0 -fuse-ld=mold
check 95 clang -O2 -fno-omit-frame-pointer -fuse-ld=lld
check 95 musl-gcc -Os -static
check 95 gcc -m32 -O2 -fuse-ld=lld
check 95 clang -m32 -Os -fno-omit-frame-pointer -fuse-ld=mold
