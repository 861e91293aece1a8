#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# All of the tool's threads at work together, as 'make check-tsan' runs it.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

[ "$(id -u)" != 0 ] || need setpriv
compile callers -pthread
compile brief -pthread

# Deep stacks on several CPUs, while threads and mappings come and go.
work='./callers pair 300 300 150 & ./brief processes 500 20 >/dev/null
  ./callers pool 300 300 100; wait'

for wrapper in env without_bpf; do
  exits 0 $wrapper "$tool" -o out.folded -- sh -c "$work"
  (($(count leaf_) >= 100)) || fail "only $(count leaf_) samples"
  share 90 "$(truth 80)|$cut" leaf_

  # The same, ended while the rings still fill.
  ./callers pair 300 300 60000 &
  exits 0 $wrapper "$tool" --duration 0.3 -o out.folded -p $!
  kill $!
done
