#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Sampling as an ordinary user, and the advice where that is refused.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

unshare -m true || skip "cannot make a mount namespace"
compile known
need_nobody

# With nothing to lock beyond the kernel's own allowance, and with deep stacks.
for limit in "$(ulimit -l)" 0; do
  exits 0 as_nobody bash -c "ulimit -l $limit; exec \"\$@\"" - \
    ./tool -o out.folded -- ./known 300 0 60
  share 90 ';_start;.*;main;outer_a;(descend;){60}leaf_a' leaf_a
done

paranoid=$(cat /proc/sys/kernel/perf_event_paranoid)
if [ "$paranoid" -eq 2 ]; then
  exits 2 as_nobody ./tool -e context-switches -o out.folded -- true
  says 'happens only in the kernel'

  # Nearly all of this is in the kernel.
  exits 0 as_nobody ./tool -e cpu-clock --output-format=script -o out.txt -- \
    sh -c './known 20 0 1; head -c 100M /dev/urandom >/dev/null'
  says 'kernel was not sampled \(cpu-clock:u\), which is up to ([5-9][0-9]|100)%'
  grep -q ' cpu-clock:u:' out.txt || fail "the event is not named as perf does"
  exits 0 as_nobody ./tool -e cpu-clock:u -o out.folded -- ./known 20 0 1
  ! grep kernel err || fail "advice on what was asked for"
fi

sleep 60 &
exits 2 as_nobody ./tool -o out.folded -p $!
says "process $! is another user's"

# Debian's level 3, as far as the tool can see it.
echo 3 >paranoid
# shellcheck disable=SC2016
exits 2 unshare -m sh -c 'mount --bind paranoid /proc/sys/kernel/perf_event_paranoid
  LD_LIBRARY_PATH=$PWD exec setpriv --reuid=65534 "$@"' - ./tool -o out.folded -p $!
says 'paranoid is 3, .* CAP_SYS_ADMIN'
! grep CAP_PERFMON err || fail "advice that cannot help"

# One profiler takes the allowance, and leaves too little for the next ones.
[ "$paranoid" -ge 0 ] || exit 0
exits 2 as_nobody bash -c 'ulimit -l 0; exec "$@"' - \
  ./tool -o out.folded -- ./tool -o out.folded -- ./tool -o out.folded -- \
  ./tool -o out.folded -- true
says "cannot lock .* raise 'ulimit -l'"
