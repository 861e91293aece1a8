#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Which modules of a tracker share an Elf.

. "$srcdir/common-subr.sh"
need gcc objcopy

echo 'int f (int n) { return n + 1; }' >lib.c
gcc -shared -fPIC -o a.so lib.c
gcc -shared -fPIC -g3 -gz -o compressed.so lib.c
objcopy --rename-section .eh_frame=.unnamed a.so renamed.so
ln a.so link.so
cp a.so copy.so
testrun "$abs_builddir/tracker/sharing" "$PWD/a.so" "$PWD/compressed.so" \
  "$PWD/renamed.so"
