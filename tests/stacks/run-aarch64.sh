#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# AArch64 programs sample themselves under qemu, and are unwound on this host.

. "$srcdir/stacks/subr.sh"
need clang ld.lld qemu-aarch64 "$aarch64_root/lib/libc.so"
need /usr/lib/gcc-cross/aarch64-linux-gnu

cross() {
  clang --target=aarch64-linux-gnu -O2 -fuse-ld=lld -Wl,--build-id=sha1 \
    -DMILLISECONDS=600 "$@"
}
cross -c -w "$sources/self-record.c" "$abs_srcdir/tracker/snapshot.c"

# run NAME KIND COMPILER-ARGUMENT...
run() {
  name=$1 kind=$2
  shift 2
  cross -static -o "$name" "$sources/frames.c" self-record.o snapshot.o "$@"
  SELF_RECORD=perf.data qemu-aarch64 -cpu max,pauth-impdef=on "./$name" "$kind"
}
run plain plain -fomit-frame-pointer
run signed realigned -mbranch-protection=pac-ret
run signed-leaf plain -mbranch-protection=pac-ret+leaf+b-key
run no-cfi plain -fno-asynchronous-unwind-tables -fno-unwind-tables \
  -mbranch-protection=standard
run coroutine coroutine
unwind

for name in plain signed-leaf no-cfi; do
  expect $name leaf "$root;middle;leaf"
done
expect signed leaf "$root;realigned;middle;leaf"
expect coroutine leaf "__startcontext;coroutine;middle;leaf"
