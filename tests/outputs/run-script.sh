#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# The script format is perf's own text for the same recording.

# shellcheck source=tests/outputs/subr.sh
. "$srcdir"/outputs/subr.sh

write_stacks script hostile.stacks >hostile
is_text hostile
[ "$(grep -c ' cpu-clock: $' hostile)" = 10 ] || fail "not 10 samples"
lacks hostile '^[# ]'
has hostile '^a;b\\x0ac     1     0.001000:    1000000 cpu-clock: $' \
  $'^\t {13}110 one;two\\+0x10 \\(/tmp/perf-1.map\\)$'

need c++
need_perf
need_demangler
c++ -O2 -g -fno-omit-frame-pointer -o shapes "$here"/shapes.cc

# Keep each heading, and the frames of samples taken in the loop.  Outside the
# program, perf may choose another of a function's aliases.
comparable() {
  awk -v own="($PWD/shapes)" '
    !/^\t/ { print; leaf = 1; next }
    leaf { wanted = /::fill/; leaf = 0 }
    wanted { print ($NF == own ? $0 : $1 " " $NF) }'
}

# Debian 13's perf has wider TIDs, whole addresses, and parameters in names.
# Leave out of FILE what those change.
for_any_perf() {
  sed -i -E 's/^shapes +/shapes /; s/^\s*[0-9a-f]*([0-9a-f]{3}) /\1 /
    s/\(long[^+]*\+/+/' "$1"
}

for options in "" "--sample-cpu --call-graph fp"; do
  # shellcheck disable=SC2086
  record $options ./shapes
  perf script -i perf.data --no-inline | comparable >theirs
  stacktrace -i perf.data --output-format=script | comparable >ours
  has ours 'shapes::Box<long>::fill\+0x' 'libc.so.6\)$'
  if grep -q '::fill(' theirs; then
    for_any_perf theirs
    for_any_perf ours
  fi
  diff -u theirs ours
done
