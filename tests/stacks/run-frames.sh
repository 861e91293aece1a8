#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Each kind of frame and of unwind data, in 64-bit and 32-bit programs.

. "$srcdir/stacks/subr.sh"
need_perf
need ld.lld musl-gcc objcopy
boost_context=$(PATH=$PATH:/sbin ldconfig -p | sed -n 's/.*libboost_context.*x86-64.* => //p' | sed -n 1p)
[ -n "$boost_context" ] || skip "Boost.Context is not installed"

# variant NAME COMPILER-ARGUMENT...
variant() {
  name=$1
  shift
  "${compiler-gcc}" -O2 -pthread -falign-functions=1 -o "$name" "$sources/frames.c" "$@"
}
no_tables='-fno-asynchronous-unwind-tables -fno-unwind-tables'
variant 64
variant 32 -m32
variant lld -fuse-ld=lld
compiler=musl-gcc variant musl -static
compiler=musl-gcc variant muslso
unset compiler
# shellcheck disable=SC2086
{
  variant debug -g $no_tables
  variant gz -g -gz $no_tables
  variant none $no_tables
}
objcopy --compress-debug-sections=zlib-gnu debug gnuz
objcopy --only-keep-debug gz link.debug
objcopy --strip-all --add-gnu-debuglink=link.debug gz link

mkdir bin
for kind in realigned noreturn signal siginfo altstack thread coroutine huge deep moved; do
  ln 64 bin/64-$kind
  ln 32 bin/32-$kind
done
for name in debug gz gnuz none; do ln $name bin/$name-realigned; done
ln link link.debug bin/ && mv bin/link bin/link-realigned
for name in 64-vdso 32-vdso 64-plt 32-plt lld-plt; do ln ${name%-*} bin/start-$name; done
ln 64 bin/64-views
cat >fiber.c <<'END'
#include "burn.h"
void *make_fcontext (void *top, size_t size, void (*) (void));
void jump_fcontext (void *, void *);
FUNCTION void leaf (void) { SPIN (); }
FUNCTION void fiber (void) { BURN leaf (); _exit (0); }
int main (void)
{
  static char stack[1 << 17];
  memset (stack, 1, sizeof stack);
  jump_fcontext (make_fcontext (stack + sizeof stack / 2, sizeof stack / 2, fiber), 0);
}
END
compile -I"$sources" -o bin/64-fiber fiber.c "$boost_context"
ln musl bin/musl-signal
ln musl bin/musl-thread
ln muslso bin/muslso-thread

# shellcheck disable=SC2016
record -- sh -ec 'for program in bin/*-*; do $program "${program##*-}"; done'
unwind

some='([^;]+;)'
for name in 64 32 debug gz gnuz link; do
  expect $name-realigned leaf "$root;realigned;middle;leaf"
done
expect none-realigned leaf "($root|\[no unwind info\]);realigned;middle;leaf"
for name in 64-signal 32-signal 64-siginfo 32-siginfo musl-signal; do
  expect $name leaf "$root;interrupted;$some{2,6}handler;middle;leaf"
done
for name in 64 32 musl; do
  expect $name-thread leaf "([^[;][^;]*|\[libc[^;]*);$some{1}thread;middle;leaf"
done
# These static functions come after symbols with no size, and are not theirs.
expect muslso-thread leaf '(\[libc[^;]*;){2}thread;middle;leaf'
for bits in 64 32; do
  expect $bits-noreturn leaf "$root;ends_in_call;never_returns;middle;leaf"
  expect $bits-altstack leaf "\[truncated\];$some{2}handler;middle;leaf"
  expect $bits-coroutine leaf "([^[;][^;]*|\[libc[^;]*);coroutine;middle;leaf"
  expect $bits-huge leaf '\[truncated\];huge;middle;leaf'
  expect $bits-moved leaf "$root;moved;middle;leaf"
  expect $bits-deep leaf "$root;(down;){200}middle;leaf"
  expect $bits-vdso '[^;]*vdso[^;]*' "$root;clock_reader;.*"
done
expect 64-views leaf "$root;two_views;\[anon\];middle;leaf"
expect 64-fiber leaf 'make_fcontext;fiber;leaf'
for name in 64 32 lld; do
  expect $name-plt 'tiny_calls(;.*)?|[^;]*@plt' "$root;tiny_calls(;[^;]+)*"
done
