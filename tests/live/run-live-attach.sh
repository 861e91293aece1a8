#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Attaching to present and future threads and children.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

compile crowd -pthread
mkfifo go

./crowd 100 <go >ready &
crowd=$!
exec 3>go
await test -s ready

exits 2 bash -c 'ulimit -n 64; exec "$@"' - "$tool" -o out.folded -p $crowd
says "ulimit -Hn"

# A soft limit is no obstacle, and a process named twice is sampled once.
(
  ulimit -Sn 64
  exec "$tool" -e cpu-clock -o out.folded -p $crowd,$crowd 2>err 3>&-
) &
profiler=$!
await is_sampling $profiler
exec 3>&-
wait $crowd
wait $profiler || fail "status $?"

share 95 '^veteran;([^[]|\[libc).*;old_thread' old_thread
for worker in new_thread old_child new_child; do
  share 95 "^crowd;([^[]|\[libc).*;$worker" $worker
done

exits 2 "$tool" -o out.folded -p $crowd
says "cannot sample process $crowd: No such process"

# Threads that start meanwhile are sampled, and by one event each.  Two would
# give two samples at about the same time.
compile spawner -pthread
mkfifo started
./spawner <go >started &
spawner=$!
exec 3>go
read -r <started
"$tool" -e cpu-clock --output-format=script -o out.txt -p $spawner 2>err 3>&- &
await is_sampling $!
exec 3>&-
wait $spawner
wait $! || fail "status $?"
awk '/^spawner/ { doubles += $4 - last[$2] < 0.0001; last[$2] = $4 + 0; all++ }
  END { for (tid in last) threads++; print threads + 0, doubles + 0, all + 0 }' \
  out.txt >counts
read -r threads doubles all <counts
((threads >= 60 && doubles * 20 < all)) ||
  fail "$threads threads, and $doubles doubles in $all samples"

# A process that is only attached to is left running.
sleep 60 &
exits 0 "$tool" --duration 0.1 -o out.folded -p $!
kill -0 $!
