#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The readers survive the fuzzers' inputs, and damaged copies of them.

. "$srcdir/stacktrace/subr.sh"
need python3
tempfiles 'seed-*'

for name in sysprof perf-data pprof; do
  rm -f seed-*
  sh "$abs_srcdir/fuzz/seed-$name.sh"
  # Undamaged, they are read to the end.
  for seed in seed-*; do
    testrun "$abs_top_builddir/src/stacktrace" -i "$seed" -o /dev/null
  done
  testrun "$abs_builddir/stacktrace/replay-$name" seed-*
done
testrun "$abs_builddir/stacktrace/replay-perf-data" \
  "$abs_srcdir"/fuzz/inputs/perf-data/*
