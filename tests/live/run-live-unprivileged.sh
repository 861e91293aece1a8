#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Sampling as an ordinary user, and the advice where that is refused.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

need_root
need setpriv
paranoid=$(cat /proc/sys/kernel/perf_event_paranoid)
[ "$paranoid" -le 2 ] || skip "only root may sample here"
compile known

# That user may not be able to see the build.
IFS=: read -ra folders <<<"$LD_LIBRARY_PATH"
find "${folders[@]}" -maxdepth 1 -name 'lib*.so.1' -exec cp -t . {} +
cp "$tool" tool
rm -f out.folded
chmod -R a+rwX .
as_nobody() {
  LD_LIBRARY_PATH=$PWD setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}
as_nobody test -w "$PWD" || skip "other users cannot enter $PWD"

# With nothing to lock beyond the kernel's own allowance, and with deep stacks.
for limit in "$(ulimit -l)" 0; do
  exits 0 as_nobody bash -c "ulimit -l $limit; exec \"\$@\"" - \
    ./tool -o out.folded -- ./known 300 0 60
  share 90 ';_start;.*;main;outer_a;(descend;){60}leaf_a' leaf_a
done

if [ "$paranoid" -eq 2 ]; then
  exits 2 as_nobody ./tool -e context-switches -o out.folded -- true
  says 'happens only in the kernel'
fi

sleep 60 &
exits 2 as_nobody ./tool -o out.folded -p $!
says "process $! is another user's"

# One profiler takes the allowance, and leaves too little for the next ones.
[ "$paranoid" -ge 0 ] || exit 0
exits 2 as_nobody bash -c 'ulimit -l 0; exec "$@"' - \
  ./tool -o out.folded -- ./tool -o out.folded -- ./tool -o out.folded -- \
  ./tool -o out.folded -- true
says "cannot lock .* raise 'ulimit -l'"
