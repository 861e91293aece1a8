#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Sampling on every CPU, for a control group of our own.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

need_root
need unshare
unshare -m true || skip "needs mount namespaces"
compile known
cp known before
cp known outside
mkdir groups

exits 2 "$tool" -o out.folded --cgroup groups
says cgroup2

# The mount lasts as long as this process, and is seen only through it.
unshare -m sh -c 'mount -t cgroup2 none groups && exec sleep 600' &
holder=$!
is_settled() { ! grep -qsxE 'bash|unshare|sh' /proc/$holder/comm; }
await is_settled
groups=/proc/$holder/root$PWD/groups
[ -e "$groups/cgroup.procs" ] || skip "needs cgroup2"
group=$groups$(sed -n 's/^0:://p' /proc/self/cgroup)/elfutils-test-$$
mkdir "$group" || skip "cannot make a control group"
exec 3<"$group/.."
undo() { rmdir "/proc/self/fd/3/elfutils-test-$$"; }

enter() {
  echo $BASHPID >"$group/cgroup.procs"
  exec "$@"
}

enter ./before 60000 0 3 &
before=$!
await has_run $before 1
"$tool" -o out.folded --cgroup "$group" 2>err &
profiler=$!
await is_sampling $profiler
await has_run $before $(($(cut -d' ' -f14 /proc/$before/stat) + 15))
(enter ./known 150 0 3)
./outside 50 0 3
kill -INT $profiler
wait $profiler || fail "status $?"

for name in before known; do
  share 95 "^$name;_start;.*;main;outer_a;(descend;){3}leaf_a" "^$name;.*leaf_a"
done
[ "$(count ^outside)" = 0 ] || fail "a process outside the group was sampled"

# A process that has stopped shows itself by no event.
kill -STOP $before
await grep -q stopped /proc/$before/status
exits 0 "$tool" --wall --duration 0.2 -o out.folded --cgroup "$group"
(($(count '^before;_start;.*;main;.*\[waiting\] ') >= 190000)) ||
  fail "the stopped process is missing"
