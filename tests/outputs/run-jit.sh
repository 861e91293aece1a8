#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Generated code gets its names from /tmp/perf-PID.map.

# shellcheck source=tests/outputs/subr.sh
. "$srcdir"/outputs/subr.sh

[ "$(uname -m)" = x86_64 ] || skip "needs x86_64"
need cc node
need_perf
cc -O1 -o prog "$here"/jit-prog.c

calls() { has folded ";main;$1;spin [0-9]+\$"; }

map=$(record ./prog old 'new f(x)@v1' run)
folded
mv "$map" saved.map
calls 'new f\(x\)@v1'

# A later line replaces only what it overlaps, and bad lines are passed over.
{
  cat saved.map
  read -r start _ <saved.map
  printf '%x 2 neighbour\n' $((start)) $((start + 6))
  printf '%s\n' "$start 0 empty" "$start 8" "$start -8 minus" "$start 8x y" \
    "$start ffffffffffffffff wraps"
  printf '%s' "$start 8"
} >"$map"
folded
calls 'new f\(x\)@v1'

rm "$map"
for make in "mkfifo" "ln -s $PWD/saved.map"; do
  $make "$map"
  folded
  rm "$map"
  calls '\[anon\]'
done

cat >hot.js <<'EOF'
function hot(n) { let s = 0; while (n--) s = (s * 31 + n) | 0; return s; }
function caller() { return hot(1e6); }
while (process.cpuUsage().user < 400000) caller();
console.log(`/tmp/perf-${process.pid}.map`);
EOF
map=$(record -F 500 node --perf-basic-prof --no-turbo-inlining hot.js)
folded
rm "$map"
has folded ';[A-Za-z]+:[*^~]hot [^;]*hot.js:1[:0-9]* [0-9]+$'
