# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# What the tests of names and output formats share.

# shellcheck source=/dev/null
. "$srcdir"/common-subr.sh
set -o pipefail

here=$abs_srcdir/outputs
export HOME=$PWD LC_ALL=C PYTHONDONTWRITEBYTECODE=1
unset DEBUGINFOD_URLS

stacktrace() { testrun "$abs_top_builddir"/src/stacktrace "$@"; }

# write_stacks FORMAT FILE [TITLE]: write the made-up stacks in FILE.
write_stacks() {
  testrun "$abs_builddir"/outputs/write-stacks "$1" "${3-${2%.stacks}}" \
    <"$here/$2"
}

need_perf() {
  need perf
  perf record -q -N -e cpu-clock -o /dev/null true ||
    skip "perf cannot sample here"
}

# record PERF_ARGUMENT...: make perf.data.
record() {
  perf record -q -N --no-bpf-event -e cpu-clock -F 2000 -o perf.data \
    --call-graph dwarf,4096 -m 4M "$@"
}

# folded [OPTION...]: write the stacks of perf.data to the file "folded".
# shellcheck disable=SC2120  # Most callers have no options.
folded() { stacktrace -i perf.data --output-format=folded "$@" >folded; }

# has FILE REGEX...: each must match a line.
has() {
  local file=$1 regex
  shift
  for regex; do
    grep -aqE -e "$regex" "$file" ||
      fail "$(tail -n 30 "$file")"$'\n'"No line matches $regex"
  done
}

# lacks FILE REGEX
lacks() { ! grep -aE -e "$2" "$1" || fail "$1 has $2"; }

# is_text FILE: it is valid UTF-8, and has no control but tab and newline.
is_text() {
  iconv -f UTF-8 -t UTF-32 "$1" >/dev/null
  lacks "$1" $'[\x01-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]'
}
