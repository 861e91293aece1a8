#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The decoder's instruction lengths, from x87 to AVX-512, are objdump's.

. "$srcdir/code-readers/subr.sh"
need_x86
need clang
need objdump

objdump -d --insn-width=16 "$(gcc -print-file-name=libc.so.6)" | tool lengths 64
objdump -d --insn-width=16 "$(gcc -m32 -print-file-name=libm.so.6)" |
  tool lengths 32
