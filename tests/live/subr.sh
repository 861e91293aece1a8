# shellcheck shell=bash
# SPDX-License-Identifier: GPL-3.0-or-later
# What the tests of live sampling share.

# shellcheck source=/dev/null
. "${abs_srcdir:?}/common-subr.sh"

# Not through testrun: these tests signal the tool, and start it from others.
tool=${abs_top_builddir:?}/src/stacktrace
export LD_LIBRARY_PATH=${built_library_path:?}

# The 32-bit C library of a 64-bit system has no debug file to name this.
start_thread=start_thread
[ -z "${word_size:-}" ] || start_thread='[^;]+'
export start_thread

undo() { :; }
leave() {
  local job
  for job in $(jobs -p); do kill -KILL "$job" 2>/dev/null || :; done
  wait 2>/dev/null
  undo
  cd /
  rm -rf "${test_dir:?}"
}
trap leave 0

fail() {
  echo "FAIL: $*"
  tail -n 20 err
  exit 1
}

need_root() { [ "$(id -u)" = 0 ] || skip "needs root"; }

# without_bpf COMMAND...: with no more say in scheduling than a user, either.
without_bpf() {
  if [ "$(id -u)" = 0 ]; then
    setpriv --bounding-set=-bpf,-sys_admin,-sys_nice "$@"
  else
    "$@"
  fi
}

as_nobody() {
  LD_LIBRARY_PATH=$PWD setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# That user may not be able to see the build, and gets a copy as ./tool.
need_nobody() {
  need_root
  need setpriv
  [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] ||
    skip "only root may sample here"
  local folders
  IFS=: read -ra folders <<<"$LD_LIBRARY_PATH"
  find "${folders[@]}" -maxdepth 1 -name 'lib*.so.1' -exec cp -t . {} +
  cp "$tool" tool
  rm -f out.folded
  chmod -R a+rwX .
  as_nobody test -w "$PWD" || skip "other users cannot enter $PWD"
}

need_bpf() {
  "$tool" -v -o out.folded -- true 2>err
  grep -q 'BPF program copies' err || skip "$(grep BPF err)"
}

# compile NAME [FLAG...]: without the flags of the build, such as sanitizers.
compile() { cc ${word_size:+"$word_size"} -O2 -o "$1" "$abs_srcdir/live/$1.c" "${@:2}"; }

# exits STATUS COMMAND...: its standard error goes to the file err.
exits() {
  local status=0
  "${@:2}" 2>err || status=$?
  [ "$status" = "$1" ] || fail "status $status, not $1, from: ${*:2}"
}

says() { grep -qE -- "$1" err || fail "no message matches: $1"; }

# count PATTERN: print how many samples of out.folded have a matching stack.
count() {
  # With -E, a large count in braces takes seconds.
  { grep -P -- "$1" out.folded || :; } | awk '{ n += $NF } END { print n + 0 }'
}

# share PERCENT PART WHOLE: of at least 20 samples that match the pattern
# WHOLE, so many must match PART.
share() {
  local part whole
  part=$(count "$2") whole=$(count "$3")
  ((whole >= 20 && part * 100 >= whole * $1)) ||
    fail "$part samples match ${2:0:200}, and $whole match $3"
}

# near PATTERN AMOUNT: the stacks that match must weigh that, to within 5%.
near() {
  local weight
  weight=$(count "$1")
  ((weight * 100 >= $2 * 95 && weight * 100 <= $2 * 105)) ||
    fail "the stacks that match $1 weigh $weight, not $2"
}

# Patterns for the stacks of known.c and callers.c.
# shellcheck disable=SC2034
cut=';\[truncated\];.*leaf_' completed=';outer_[ab];.*leaf_'
# truth DEPTH [MORE]: with up to MORE further levels.
truth() {
  local way="(descend;){$1,$(($1 + ${2:-0}))}"
  echo ";(outer_a;${way}leaf_a|outer_b;${way}leaf_b)"
}

# Print the number of lost samples that the summary gives.
lost() { grep -oE '[0-9]+ ([a-z]+ )*lost' err | awk '{ n = $1 } END { print n + 0 }'; }

# is_sampling PID: the tool starts its second thread once it has attached.
is_sampling() { grep -qsx ring-watch /proc/"$1"/task/*/comm; }

# has_run PID TICKS: has it had so many hundredths of a second of user time?
has_run() { [ "$(cut -d' ' -f14 "/proc/$1/stat")" -ge "$2" ]; }

need cc
if ! "$tool" -o out.folded -- true 2>err &&
  grep -E 'cannot sample|not supported' err; then
  skip "live sampling is not possible here"
fi
