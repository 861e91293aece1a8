#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# V8: from memory, from a jitdump, and from the files of perf inject.

. "$srcdir/runtimes/subr.sh"
need node

cat >chain.js <<'END'
function third(n) { return n < 2 ? n : third(n - 1) + 1; }
function second(n) { return third(n & 7) + 1; }
function first() { let sum = 0; for (let i = 0; i < 1000; i++) sum += second(i); return sum; }
const limit = Number(process.argv[2]), start = process.cpuUsage();
while (process.cpuUsage(start).user < limit) for (let i = 0; i < 20; i++) first();
END

named() { echo "[^;]*[:*^~]$1 [^;]*chain.js:[^;]*"; }
check() {
  mostly "$1" '[:*^~]third ' "_start;.*;$(named first);$(named second)(;$(named third))+(;[^;]+)*"
  only_calls '[:*^~]first ' '[:*^~]second '
  only_calls '[:*^~](second|third) ' '[:*^~]third '
}

# The user's own options stay.
NODE_OPTIONS='--title=renamed' sample 1200 '\*third' --runtimes -- \
  node --no-turbo-inlining chain.js Infinity
grep -q ^renamed script || fail "NODE_OPTIONS was replaced"
check 95

# The frame of a baseline function is made by a function that it calls.
sample 1200 '\^third' --runtimes -- node --no-opt chain.js Infinity
check 95

# The interpreter returns by way of a register.
sample 1200 '~third' --runtimes -- node --no-opt --no-sparkplug chain.js Infinity
check 85

# A process that runs already has its jitdump, which it writes in large pieces.
node --perf-prof --no-turbo-inlining --interpreted-frames-native-stack \
  chain.js Infinity &
running=$!
await test -s "jit-$running.dump"
sample 200 'node:internal.modules' -p $running
kill $running
wait $running || true

record -k 1 -- node --perf-prof --no-turbo-inlining \
  --interpreted-frames-native-stack chain.js 300000
unwind
check 95
testrun "$abs_top_builddir/src/stacktrace" -i perf.data --inline \
  --output-format=pprof -o saved.pb.gz
testrun "$abs_top_builddir/src/stacktrace" -i saved.pb.gz \
  --output-format=report >report
grep -q 'chain.js:1$' report || fail "no line of third: $(cat report)"

# Without the names, the summary tells how to get them.
record -- node chain.js 200000
unwind 2>summary
grep -q -e --perf-basic-prof summary || fail "no advice: $(cat summary)"
