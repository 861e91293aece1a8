#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# --wall gives each function the time that the program itself measures.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

compile waits -pthread
# Without a sample, there is no frame pointer to start from.
cc ${word_size:+"$word_size"} -O0 -pthread -o framed "$abs_srcdir/live/waits.c"
need_nobody

spent() { sed -n "s/^$1 //p" durations; }

exits 0 "$tool" --wall -o out.folded -- ./waits 500 >durations
says ' s +[0-9.]+%  waiting'
for name in blocked nap toil short_nap long_nap; do
  near ";${name}[; ]" "$(spent $name)"
done
near "^idler;.*;$start_thread;idler;blocked;.*;\[waiting\] " "$(spent blocked)"
(($(count ';toil[; ].*\[waiting\] ') * 2 < $(spent toil))) || fail "toil waits"

for program in waits framed; do
  rm -f out.folded
  exits 0 as_nobody ./tool --wall -o out.folded -- ./$program 500 >durations
  near ";$start_thread;idler;blocked;.*;\[waiting\] " "$(spent blocked)"
  share 95 ";$start_thread;worker;nap;.*\[waiting\] " '^worker;.*\[waiting\] '
  share 75 ";$start_thread;dozer;(short|long)_nap;" '^dozer;.*\[waiting\] '
  (($(count '^worker;') * 100 >= ($(spent nap) + $(spent toil)) * 95)) ||
    fail "some of the worker's time is missing"
done

# The parent of a vfork waits with its return address in a register.
cat >vfork.c <<'EOF'
#include <unistd.h>
int main (void) { if (vfork () == 0) _exit (usleep (200000)); return 0; }
EOF
if [ "$(uname -m)$word_size" = x86_64 ]; then
  cc -o vfork vfork.c
  exits 0 as_nobody ./tool --wall -o out.folded -- ./vfork
  share 95 ';_start;.*;main;_*vfork;\[waiting\] ' ';_*vfork;\[waiting\] '
fi

# Two threads switch as fast as they can, on one CPU.  Two others were blocked
# before we came, and never wake.
taskset -c "$(awk '{ print $39 }' /proc/self/stat)" ./waits 600000 0 &
busy=$!
has_started() { grep -qsx answerer /proc/$busy/task/*/comm; }
await has_started
await has_run $busy 2
exits 0 "$tool" --wall -o out.folded -o whole.pb.gz --duration 1 -p $busy
whole=$(count '^waits;')
((whole >= 950000)) || fail "the main thread has only $whole microseconds"
near '^waits;_start;.*;main;.*;\[waiting\] ' "$whole"
near '^idler;.*;blocked;.*;\[waiting\] ' "$whole"
for thread in worker dozer server answerer; do
  near "^$thread;" "$whole"
done
share 50 '^server;.*;serve[; ]' '^server;'
[ "$(count '^(server|answerer);.*\[preempted\] ')" != 0 ] ||
  fail "no thread was preempted"
kill -STOP $busy

# One long wait is divided between the parts of a profile.
exits 0 "$tool" -i whole.pb.gz --time 25%,50% -o out.folded
near '^idler;.*;blocked;' $((whole / 4))
exits 0 "$tool" --wall --rotate 1 --duration 2.5 -o part-%s.folded -p $busy
parts=(part-*.folded)
((${#parts[@]} >= 2)) || fail "the outputs are ${parts[*]}"
grep -q '^idler;.*;blocked;' "${parts[0]}" || fail "the first part lacks a wait"
cat "${parts[@]}" >out.folded
whole=$(count '^idler;.*;blocked;')
((whole >= 2400000)) || fail "the parts have only $whole microseconds"
near '^waits;' "$whole"

exits 2 "$tool" --wall -e page-faults -o out.folded -- true
says 'takes a clock or cycles'
