#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Sampling a command: its stacks, its status and its surroundings.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

compile known
shallow=';main;outer_a;(descend;){3}leaf_a'

# Children are sampled too, at the rate asked for.
exits 0 "$tool" -F 500 -e cpu-clock -o out.folded -- \
  sh -c './known 200 0 3 & ./known 200 0 3; wait'
share 95 "^known;_start;.*$shallow" leaf_a
[ "$(count leaf_a)" -gt 120 ] || fail "too few samples: $(count leaf_a)"

# A program is not lost by a link to it while its events wait to be handled.
cp known linked
# shellcheck disable=SC2016
exits 0 "$tool" -o out.folded -- sh -c './linked 200 0 3 &
  for i in 1 2 3 4 5 6 7 8; do sleep 0.02; ln linked link$i; done; wait'
share 95 "^linked;_start;.*$shallow" leaf_a
(($(count '^linked;.*missing file') == 0)) || fail "the program is missing"

exits 0 "$tool" -e page-faults:u --output-format=script -o out.txt -- ./known 1 0 3
grep -q ' page-faults:u: ' out.txt || fail "no page faults"

exits 7 "$tool" -o out.folded -- sh -c 'exit 7'
# shellcheck disable=SC2016
exits 137 "$tool" -o out.folded -- sh -c 'kill -KILL $$'

# A run that cannot start leaves the old output alone, and runs nothing.
echo old >out.folded
exits 2 "$tool" -o out.folded -- ./absent
says "cannot run './absent': No such file"
exits 2 "$tool" -o out.folded -e bogus -- touch ran
says "unknown event 'bogus'"
exits 2 "$tool" -o out.folded -F 2000000000 -- touch ran
says perf_event_max_sample_rate
exits 2 "$tool" -o absent/out.folded -- touch ran
[ "$(cat out.folded)" = old ] || fail "the output was replaced"

for wrong in '-F 0' '-F 1x' '--stack-size 65K' '--duration -1' '-p 1,,2' \
  "-p $$" '-i file'; do
  # shellcheck disable=SC2086
  exits 64 "$tool" -o out.folded $wrong -- touch ran
done
exits 64 "$tool" -o out.folded touch ran
exits 64 "$tool" --duration 1 </dev/null
[ ! -e ran ] || fail "the command ran"

# The command inherits nothing of ours.
probe='grep -E "^Sig(Blk|Ign)" /proc/self/status; ulimit -Sn; ls /proc/self/fd'
(
  ulimit -Sn 100
  sh -c "$probe" >plain.txt
  exits 0 "$tool" -o out.folded -- sh -c "$probe" >profiled.txt
)
diff plain.txt profiled.txt

# Its output stays out of the profile.
exits 0 "$tool" --output-format=folded -- echo greeting >out.folded
says '^greeting$'
[ "$(grep -c greeting out.folded)" = 0 ] || fail "the outputs are mixed"
