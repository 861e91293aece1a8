#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Sampling on tracepoints, and every so many events.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

need_root
need taskset
grep -qw tracefs /proc/filesystems || skip "needs tracefs"
unshare -m true || skip "cannot make a mount namespace"
# These tracepoints leave out a 64-bit kernel's 32-bit system calls.
[ "${word_size:-}" != -m32 ] || skip "needs a 64-bit build"
compile syncer
need_nobody

# Each CPU counts for itself.
cpu=$(awk '{ print $39 }' /proc/self/stat)
sample() { exits 0 taskset -c "$cpu" "$tool" -o out.folded "$@" -- ./syncer; }
weighs() { [ "$(count "$1")" = "$2" ] || fail "$1 weighs $(count "$1"), not $2"; }

sample -e syscalls:sys_enter_fsync
weighs ';_start;.*;main;often;[^;]*fsync' 30
weighs ';_start;.*;main;seldom;[^;]*fsync' 10
weighs . 40

sample -e syscalls:sys_enter_fsync -c 5
says ': 8 samples'
weighs ';often;' 30
weighs ';seldom;' 10

sample -e page-faults -c 20 --weight=samples
near ';_start;.*;main;fault ' 100

exits 2 "$tool" -o out.folded -e syscalls:no_such -- true
says "no tracepoint 'syscalls:no_such'"
exits 2 "$tool" -o out.folded -e cycles:pp -- true
says "unknown event 'cycles:pp'"
exits 2 "$tool" -o out.folded -e cpu-clock -c 1 -- true
says 'counts nanoseconds'
exits 64 "$tool" -o out.folded -F 99 -c 1 -- true
says 'only one of -F and -c'

# with_tracing MODE: a user finds an empty folder in the place of tracefs.
with_tracing() {
  # shellcheck disable=SC2016
  exits 2 unshare -m sh -c 'mount -t tmpfs -o mode=$0 none /sys/kernel/tracing
    LD_LIBRARY_PATH=$PWD exec setpriv --reuid=65534 --regid=65534 "$@"' "$1" \
    --clear-groups ./tool -o user.folded -e syscalls:sys_enter_fsync -- true
}
with_tracing 700
says 'cannot look up the tracepoint .* takes root'
with_tracing 755
says 'tracefs is not mounted'
