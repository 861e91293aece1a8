#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Names come from debug files, MiniDebugInfo and the PLT.

# shellcheck source=tests/outputs/subr.sh
. "$srcdir"/outputs/subr.sh

need cc objcopy xz
need_perf

id=0123456789abcdef0123456789abcdef01234567
cc -O1 -shared -fPIC -DLIBRARY -o libtiny.so "$here"/calls.c
cc -O1 -g -Wl,--build-id=0x$id -o full "$here"/calls.c "$PWD"/libtiny.so
cp full prog
record ./prog

# The build ID stays, so the recording holds for each form of the program.
named() {
  folded "$@"
  has folded ';main;local_caller;local_leaf;tiny [0-9]+$' \
    ';main;local_caller;local_leaf;tiny@plt [0-9]+$'
  lacks folded '@[^p]|\+0x'
}
named

objcopy --strip-all full prog
folded
has folded ';\[prog\];\[prog\];\[prog\];tiny [0-9]+$'

objcopy --only-keep-debug full prog.dbg
objcopy --strip-all --add-gnu-debuglink=prog.dbg full prog
named

# The debug file of another build must not be used.
cc -O0 -g -Dlocal_leaf=decoy -o prog.dbg "$here"/calls.c "$PWD"/libtiny.so
folded
lacks folded 'decoy|main;local'

objcopy --strip-all full prog
mkdir -p root/usr/lib/debug/.build-id/01
objcopy --only-keep-debug full root/usr/lib/debug/.build-id/01/${id:2}.debug
named --sysroot root

if built_with LZMA; then
  objcopy --only-keep-debug full mini
  objcopy --strip-debug mini
  xz mini
  objcopy --strip-all --add-section .gnu_debugdata=mini.xz full prog
  named
fi

objcopy --redefine-sym local_leaf=$'a;b\nc\e[0m\xff' full prog
folded
has folded ';local_caller;a:b\\x0ac\\x1b\[0m\\xff;tiny [0-9]+$'
