#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# --wall on what perf has recorded, with more and less of the switches.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

need_root
need perf
compile waits -pthread

record() {
  env -u LD_LIBRARY_PATH perf record -q -N -m 4M --call-graph dwarf,4096 \
    -e cpu-clock/freq=999/ "$@" -- ./waits 400 >durations || skip "perf cannot record"
}
spent() { sed -n "s/^$1 //p" durations; }
each=context-switches/period=1/

record --switch-events -e $each
exits 0 "$tool" --wall -i perf.data -o out.folded
for name in blocked nap toil short_nap long_nap; do
  near ";${name}[; ]" "$(spent $name)"
done
near ";$start_thread;idler;blocked;.*;\[waiting\] " "$(spent blocked)"
exits 0 "$tool" -i perf.data -o out.folded
[ "$(count 'waiting')" = 0 ] || fail "waits are shown without --wall"

# No file has more of a thread's time than its interval.
mkdir parts
exits 0 "$tool" --wall -i perf.data --rotate 0.05 --only-comm idler -o parts/x.folded
for part in parts/*; do
  (($(awk '{ n += $NF } END { print n + 0 }' "$part") <= 51000)) ||
    fail "a wait is not divided: $(cat "$part")"
done

# A wait then lasts until the thread's next sample.
record -e $each
exits 0 "$tool" --wall -i perf.data -o out.folded
says 'ends of waits are estimated'
(($(count ';blocked;.*;\[waiting\] ') * 100 >= $(spent blocked) * 95)) ||
  fail "the blocked thread is missing"

record --switch-events
exits 0 "$tool" --wall -i perf.data -o out.folded
says "of the time off the CPU has no stack"
near '^idler;.*\[waiting\] ' "$(spent blocked)"

record
exits 2 "$tool" --wall -i perf.data -o out.folded
says 'needs context switches'
