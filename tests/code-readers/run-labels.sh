#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Start stubs, signal returns, and code that must not be given a rule.

. "$srcdir/code-readers/subr.sh"
need clang ld.lld
tempfiles stubs expected found

for machine in x86_64 i386 aarch64; do
  source=$abs_srcdir/code-readers/stubs-$machine.s
  clang --target=$machine-linux-gnu -fuse-ld=lld -nostdlib -static \
    -o stubs "$source"
  sed -n 's,^\([a-z_]*:\)[[:space:]]*[#/]*=,\1,p' "$source" | sort >expected
  tool show labels stubs | sort >found
  test -s expected
  diff -u expected found
done
