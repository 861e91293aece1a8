# shellcheck shell=sh
# SPDX-License-Identifier: GPL-3.0-or-later
# What the tests on programs with known stacks share.  One recording holds
# many programs, which their names tell apart.

. "$srcdir/common-subr.sh"
need_x86

sources=$abs_srcdir/stacks
# perf keeps its build ID cache there.
real_home=$HOME
HOME=$PWD
# What calls main.
root='_start;([^;]+;){0,2}main'
export sources real_home HOME root

compile() { gcc -O2 -fomit-frame-pointer "$@"; }

need_perf() {
  need perf
  perf record -q -B -N -e cpu-clock:u -o probe.data true ||
    skip "perf events are not allowed"
}

# record [PERF-ARGUMENT...] -- COMMAND...
record() {
  perf record -q --no-bpf-event -e cpu-clock -F 4000 -m 32M --all-user \
    --call-graph dwarf,16384 -o perf.data "$@" || fail "perf record $*"
}

# unwind [ARGUMENT...]: make the file "folded" from perf.data.
unwind() {
  testrun "$abs_top_builddir/src/stacktrace" --output-format=folded \
    -i perf.data "$@" >folded
}

# count REGEX: add up the samples of the folded stacks on standard input that
# match.
count() { grep -aE "$1 [0-9]+\$" | awk '{ n += $NF } END { print n + 0 }'; }

# expect NAME LEAF STACK: program NAME has samples in a function that matches
# LEAF, and all of them have a stack that matches STACK.
expect() {
  grep -aE "^$1;(.*;)?($2) [0-9]+\$" folded >selected || true
  total=$(count '' <selected)
  right=$(count "^$1;($3)" <selected)
  if [ "$total" -lt 10 ] || [ "$right" -ne "$total" ]; then
    grep -aE "^$1;" folded | cut -c 1-300
    fail "$1: $right of $total samples in $2 are $3"
  fi
}

# never REGEX: no stack matches.
never() { ! grep -aE "$1" folded || fail "a stack has $1"; }
