#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Without BPF, deep stacks are read late, and cut if they are in doubt.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

[ "$(id -u)" != 0 ] || need setpriv
need python3
compile known
compile callers -pthread
profile() { exits 0 without_bpf "$tool" -o out.folded "$@"; }

profile -v -- true
says 'not copying stacks with BPF, which takes .*CAP_BPF'

profile -- ./known 600 100 200
share 90 "$completed" leaf_
share 99 "$(truth 200)" "$completed"
says inferred

profile -- ./known 500 10 100
share 99 "$(truth 100)" "$completed"

# How many of these are completed depends on the machine's load, so they are
# counted together.  bench/whole_stacks.py measures each.
: >all.folded
for how in 'spin 20 20' 'spin 2000 100' 'sleep 100 500' 'kernel 100 300' \
  'vary 300 300' 'pool 300 300'; do
  read -ra words <<<"$how"
  profile -e cpu-clock:u -- ./callers "${words[@]}" 300
  cat out.folded >>all.folded
done
mv all.folded out.folded
share 99 "$(truth 80 15)" "$completed"

# Kept off their CPU, the tool has only each thread's history to go by.  The
# two threads' IDs are equal modulo 256, and only one has restless callers.
read -r first second < <(python3 -c 'import os; print(*os.sched_getaffinity(0))' |
  cut -d' ' -f1,2)
if [ -n "$second" ]; then
  exits 0 without_bpf taskset -c "$first" "$tool" -o out.folded -- \
    taskset -c "$second" ./callers pair 300 300 500
  share 100 "^callers$cut" '^callers;.*leaf_'
  share 100 "^steady;.*$(truth 80)" "^steady;.*$completed"
  says 'stacks were left cut, as their callers may have changed'
fi

profile --no-stitch -- ./known 100 100 200
share 100 "$cut" leaf_

# The kernel ends a copy at a page that was never touched.
compile holes
profile -- ./holes 1500
share 40 '^holes;_start;.*;main;leaf' ';leaf'
