#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Completing cut stacks, live and in a recording.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

need perf
compile known
truth() { echo ";main;(outer_a;(descend;){$1}leaf_a|outer_b;(descend;){$1}leaf_b)"; }
cut='^known;\[truncated\];.*leaf_'
completed='^known;_start;.*leaf_'

# The way down is too quick for earlier samples to help, so this takes
# reading the process.
exits 0 "$tool" -o out.folded -- ./known 600 100 200
share 90 "$completed" leaf_
share 95 "$(truth 200)" "$completed"
says inferred

# The callers change every ten samples, at times just before a reading.
exits 0 "$tool" -o out.folded -- ./known 1000 10 100
share 98 "$(truth 100)" "$completed"
(($(count "$cut") >= 30)) || fail "few stacks were left cut at a change"

exits 0 "$tool" --no-stitch -o out.folded -- ./known 100 100 200
share 100 "$cut" leaf_

# The kernel ends a copy at a page that was never touched.
compile holes
exits 0 "$tool" -o out.folded -- ./holes
share 40 '^holes;_start;.*;main;leaf' ';leaf'

record() {
  # The ring holds the whole run, since stitching needs every sample.
  env -u LD_LIBRARY_PATH perf record -q -N -m 8M -F 4000 -e cpu-clock:u \
    --call-graph dwarf,8192 -o perf.data ./known "$@" || skip "perf cannot record"
}

record 200 0 20
exits 0 "$tool" -i perf.data -o out.folded
share 100 "$cut" leaf_
exits 0 "$tool" --stitch -i perf.data -o out.folded
share 100 "$(truth 20)" leaf_
says inferred
