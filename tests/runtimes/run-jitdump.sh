#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# A jitdump's code, tables, lines, moves and reused addresses.

. "$srcdir/runtimes/subr.sh"

compile -o compiler "$abs_srcdir/runtimes/compiler.c"

check() {
  expect compiler in_first "$root;run;first;in_first"
  expect compiler in_second "$root;run;second;in_second"
  expect compiler in_moved "$root;run;second;in_moved"
  never 'second;in_child'
}

check_line() {
  testrun "$abs_top_builddir/src/stacktrace" -i perf.data \
    --output-format=pprof | gzip -d | grep -aq second.src ||
    fail "the source file is not in the profile"
}

# No event tells of the jitdump of a process that runs already.
./compiler again &
running=$!
await grep -qs second.src "jit-$running.dump"
sample 100 in_moved -p $running
kill $running
wait $running || true
rm jit-*.dump
expect program in_moved "$root;run;second;in_moved"

record -- ./compiler
unwind
check
rm jit-*.dump

record -k 1 -- ./compiler
unwind
check
check_line
dump=$(echo jit-*.dump)
mkdir kept
mv "$dump" kept

unwind 2>errors
grep -q "cannot find .*$dump" errors || fail "no word of the missing jitdump"
never ';(first|second);'
unwind --search-path=kept
check

# What a compiler has yet to write is no error.
head -c 200 "kept/$dump" >"$dump"
unwind 2>errors
! grep "$dump" errors || fail "a complaint about a jitdump that is cut short"
expect compiler in_first "$root;run;first;in_first"

# Damage may hide that an address was used again.
{ head -c 118 "kept/$dump" && printf '\2\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0'; } >"$dump"
unwind 2>errors
grep -q "$dump: .* at byte 118" errors || fail "no word of the damage: $(cat errors)"
never 'first;in_(second|moved)'

cp "kept/$dump" .
mv perf.data raw.data
perf inject --jit -i raw.data -o perf.data
rm "$dump"
unwind
expect compiler in_first "$root;run;first;in_first"
expect compiler in_second "$root;run;second;in_second"
check_line
