#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Completing the cut stacks of a recording from earlier ones.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

need perf
compile known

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
