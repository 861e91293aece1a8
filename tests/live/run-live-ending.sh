#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# However sampling is ended, the output is finished.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

need python3
compile known
start='echo $$ >pid; exec ./known 60000 0 3'

check_end() {
  share 95 ';main;outer_a;(descend;){3}leaf_a' leaf_a
  [ ! -e "/proc/$(cat pid)" ] || fail "the command still runs"
  rm pid out.folded
}

for signal in INT TERM HUP; do
  env --default-signal "$tool" -o out.folded -- sh -c "$start" 2>err &
  await test -s pid
  await has_run "$(cat pid)" 10
  kill -$signal $!
  status=0
  wait $! || status=$?
  [ $status = $((128 + $(kill -l $signal))) ] || fail "status $status"
  check_end
done

# On a terminal there is a status line, and ^C reaches the command by itself.
exits 130 python3 "$abs_srcdir/live/terminal.py" \
  "$tool" -o out.folded -- sh -c "$start"
says ' samples +[0-9]+% complete 0 lost'
check_end

# SIGTERM gets through to a tool whose output nobody reads.
mkfifo out.fifo
"$tool" --output-format=script -o out.fifo -- \
  sh -c './known 200 0 30; touch ended' 2>err &
exec 3<out.fifo
await test -e ended
kill -TERM $!
status=0
wait $! || status=$?
[ $status = 2 ] || fail "status $status"

# On a busy machine the time can be up before the command has had its turn.
for seconds in 0.2 2 20; do
  exits 0 "$tool" --duration $seconds -o out.folded -- sh -c "./known 30 0 3; $start"
  [ ! -s pid ] || break
done
[ -s out.folded ] || fail "no output"
[ ! -e "/proc/$(cat pid)" ] || fail "the command still runs"
[ "$(grep -c $'\033' err)" = 0 ] || fail "a status line went to a file"
