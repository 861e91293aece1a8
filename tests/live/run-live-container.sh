#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# A container that has gone by the end keeps its names.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

need_root
need unshare pivot_root
unshare -m true || skip "needs mount namespaces"
compile known -static
mkdir root
mkfifo out.fifo

# Its program exists only in a file system that dies with it.
cat >container.sh <<'END'
set -e
mount -t tmpfs none root
cp known root/app
mkdir root/old
cd root
pivot_root . old
exec /app 200 0 3
END
whole='^app;_start;.*;main;outer_a;(descend;){3}leaf_a'

# The kernel's work to dismantle the container is not the program's.
exits 0 "$tool" -e cpu-clock:u -o out.folded -- unshare -mpf sh container.sh
share 70 "$whole" '^app;'

# The same with the tool stuck on its output for all of the container's life.
"$tool" --output-format=script -o out.fifo -- sh -c \
  './known 300 0 30; unshare -mpf sh container.sh; touch gone' 2>err &
exec 3<out.fifo
await test -e gone
[ "$(grep -c ' leaf_a+0x.* (/app)' <&3)" -gt 100 ] || fail "the names are lost"
wait $!
