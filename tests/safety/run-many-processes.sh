#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The library and the tool follow 1,000 live processes with 64 descriptors.

. "$srcdir/safety/subr.sh"

need gcc
gcc -O2 -o crowd "$abs_srcdir/safety/crowd.c" "$abs_srcdir/tracker/snapshot.c"
# shellcheck disable=SC3045  # every shell has it
ulimit -n 64

testrun ./crowd 1000 "'$abs_builddir/safety/many-processes' >counts"
[ "$(cat counts)" = '1000 2000' ] || fail "processes and stacks: $(cat counts)"

tool=$abs_top_builddir/src/stacktrace
if [ -x "$tool" ]; then
  testrun ./crowd 1000 "'$tool' --output-format=folded >folded"
  cat folded
  whole=$(awk '/;_start;.*;main;snapshot_take;/ { n += $NF } END { print n }' folded)
  [ "$whole" = 2000 ] || fail "whole stacks: $whole"
fi
