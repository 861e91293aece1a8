#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# A JIT map is followed while its process runs, also in a container.

# shellcheck source=tests/outputs/subr.sh
. "$srcdir"/outputs/subr.sh

[ "$(uname -m)" = x86_64 ] || skip "needs x86_64"
need cc unshare
need_perf
cc -O1 -o prog "$here"/jit-prog.c

live() { stacktrace -F 2000 --output-format=folded -o folded -- "$@"; }
calls() { has folded ";main;$1;spin [0-9]+\$"; }

# The map grows, or comes only at the end.
rm "$(live ./prog first run run second run)"
calls second
lacks folded 'main;\[anon\]'
rm "$(live ./prog first run run run '!longer than the first' run)"
calls '!longer than the first'
rm "$(live ./prog run run run last)"
calls last
lacks folded 'main;\[anon\]'

# A map that an earlier process of that PID has left is not taken.
cat >inherit <<'EOF'
echo '1 7fffffffffff stale' >/tmp/left-$$.map
touch -d '1 minute ago' /tmp/left-$$.map
mv /tmp/left-$$.map /tmp/perf-$$.map
exec ./prog run
EOF
rm "$(live sh inherit)"
calls '\[anon\]'

# A container with its own PIDs and its own /tmp, which is gone by the end.
unshare -mpf mount -t tmpfs none /tmp || skip "cannot make a container"
cat >contain <<'EOF'
unshare -mpf sh -c "mount -t tmpfs none /tmp && $1" >/dev/null &
# However late the profiler is, let it have a look while the container runs.
for _ in $(seq "$2"); do
  ls -l /proc/$PPID/fd | grep -q 'perf-1\.map' && break
  sleep 0.05
done
: >go
wait
EOF
live sh contain 'exec ./prog inside wait' 600
calls inside

echo '1 7fffffffffff outside' >host.map
for make in "mkfifo" "ln -s $PWD/host.map"; do
  rm go
  live sh contain "$make /tmp/perf-1.map && exec ./prog wait" 10
  calls '\[anon\]'
done

# A saved recording takes nothing from what runs under its PID now.
rm go
unshare -m sh -c 'mount -t tmpfs none /tmp && exec ./prog running wait' >/dev/null &
until [ -s "/proc/$!/root/tmp/perf-$!.map" ]; do sleep 0.02; done
record -p $! -- sh -c "
  ticks() { cut -d' ' -f14 /proc/$!/stat; }
  end=\$((\$(ticks) + 5))
  until [ \$(ticks) -ge \$end ]; do sleep 0.02; done"
folded || :
: >go
wait
calls '\[anon\]'
