#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# A library whose mapping is lost does not get the names of the one before it,
# even if no later record on that ring tells of the loss.

# shellcheck source=tests/live/subr.sh
. "$abs_srcdir/live/subr.sh"

need taskset setsid
for name in first second; do
  compile swapper -shared -fPIC -DWORK=work_$name
  mv swapper $name.so
done
compile swapper -ldl

# On one CPU, all its records go to one ring.
cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
profile() {
  exits 0 setsid -w "$tool" -o out.folded -- taskset -c "$cpu" ./swapper "$1"
  [ "$(count 'work_first')" = 0 ] || fail "wrong names with $1"
  (($(lost) > 0)) || fail "no loss is reported with $1"
}

profile stay
share 100 ';main;use_second;work_second' ';work_second'

# Once the process is gone, nothing tells what it had mapped.
profile leave
(($(count '\[unknown\]') >= 20)) || fail "its samples are not counted"
