#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# The profiler on events follows threads, forks and execs.

# shellcheck source=examples/tests/subr.sh
. "$(dirname "$0")/subr.sh"

build_example profiler

# Both lie at one address, so a map that outlived the exec would show.
build_work first -no-pie
build_work second -no-pie
profile ./profiler ./first ./second
check_stacks first
check_stacks second
# The two programs, libc, the dynamic linker and the vDSO.
check_sharing 5

# While the profiler is stopped, the first overflows the ring of its CPU.
cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
# shellcheck disable=SC2016  # the inner shell expands it
profile ./profiler taskset -c "$cpu" \
  sh -c 'kill -STOP $PPID; ./first; kill -CONT $PPID; exec ./second'
grep 'records were lost' err || fail "no loss was reported"
check_stacks second

status=0
./profiler ./absent 2>err || status=$?
[ $status = 127 ] || fail "status $status for a command that does not exist"
grep 'cannot run ./absent' err
