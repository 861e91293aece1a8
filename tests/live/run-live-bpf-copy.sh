#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# With the BPF program, deep stacks are complete and none is wrong.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

need_bpf
compile callers -pthread

# Print how many stacks the summary owns up to.  That depends on how soon a busy
# machine lets the tool run.
crowded() { awk '/cut for lack of room/ { n = $1 } END { print n + 0 }' err; }

# exact DEPTH ARGUMENT...
exact() {
  exits 0 "$tool" -o out.folded "${@:2}"
  share 100 "$(truth "$1")" "$completed"
  ((($(count "$cut") - $(crowded)) * 200 <= $(count leaf_))) ||
    fail "$(count "$cut") are cut"
  ! grep inferred err || fail "frames were inferred"
}

# The stacks of the main thread, of another and of a coroutine.
exact 80 -- ./callers spin 20 20 200
exact 80 -- ./callers sleep 200 200 100
exact 80 -- ./callers pair 300 300 150
exact 80 --no-stitch -- ./callers pool 300 300 200
exact 1000 -F 200 -- ./callers spin 300 300 400 1000

# Past the limit, and with the plain copy alone, a stack is cut.  A page that
# the kernel is moving cannot be copied, and ends one sooner.
exits 0 "$tool" -F 200 -o out.folded -- ./callers spin 300 300 200 1100
share 100 ';\[(truncated|bad frame)\];.*leaf_' leaf_
share 90 "$cut" leaf_
exits 0 "$tool" --no-stitch --stack-size 32K -o out.folded -- \
  ./callers spin 300 300 100
share 100 "$cut" leaf_

# The copy goes on past pages that were never touched.
compile holes
exits 0 "$tool" -o out.folded -- ./holes 100
share 100 '^holes;_start;.*;main;leaf' ';leaf'

# A copy is never given to another sample, however many are lost.
exits 0 "$tool" -e cpu-clock -F 8000 --stack-size 64K -o out.folded -- sh -c "
  kill -STOP \$PPID; ./callers spin 30 30 250; kill -CONT \$PPID
  ./callers spin 30 30 50"
(($(lost) > 0)) || fail "no sample was lost"
share 100 "$(truth 80)" "$completed"

# Copies that found the buffer full are counted, and not blamed on their size.
exits 0 "$tool" -F 200 -o out.folded -- sh -c "
  kill -STOP \$PPID; ./callers spin 300 300 300 1000; kill -CONT \$PPID"
(($(crowded) >= 20 && $(crowded) >= $(count "$cut"))) ||
  fail "$(count "$cut") are cut"
! grep -e --stack-size err || fail "a larger copy is advised"
