#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The rules agree with the CFI of real code.

. "$srcdir/code-readers/subr.sh"
need_x86
need clang
arm=/usr/aarch64-linux-gnu/lib
need ld.lld $arm/libm.so.6 $arm/libstdc++.so.6
tempfiles sample.so

library() { gcc "$1" -print-file-name="$2"; }

# The C library itself is left out, as its assembly has wrong CFI.  Of
# libstdc++'s answers a few are wrong, in the landing pads among its cold
# blocks.  Those cannot exist without CFI.
tool compare-cfi all 3 70 0 "$(library -m64 libm.so.6)"
tool compare-cfi own 19 65 2000 "$(library -m64 libstdc++.so.6)"
tool compare-cfi all 19 65 100 "$(library -m32 libstdc++.so.6)"
tool compare-cfi own 19 75 0 $arm/libstdc++.so.6
tool compare-cfi all 5 75 0 $arm/libm.so.6

for compiler in gcc 'gcc -m32' clang 'clang -m32' \
  'clang --target=aarch64-linux-gnu -mbranch-protection=standard'; do
  for level in -O0 -O2 -Os; do
    echo "$compiler $level"
    $compiler $level -fuse-ld=lld -shared -fPIC -nostdlib -o sample.so \
      "$abs_srcdir/code-readers/frames-prog.c"
    # For AArch64, older clang describes neither prologues nor epilogues.
    case $compiler in *aarch64*) mode=calls ;; *) mode=all ;; esac
    tool compare-cfi $mode 1 55 0 sample.so
  done
done
