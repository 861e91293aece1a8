#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Kernel frames get the right name, or none.

# shellcheck source=tests/outputs/subr.sh
. "$srcdir"/outputs/subr.sh

cat >list <<'EOF'
0000000000000000 A fixed_percpu_data
0000000000001000 D cpu_debug_store
ffffffff81000000 T _stext
ffffffff81000000 T _text
ffffffff81000100 t first
ffffffff81000200 T __pfx_second
ffffffff81000210 T second
ffffffff81100000 T _etext
ffffffff81200000 D data
ffffffffc0002000 t late	[disk]
ffffffffc0001000 t early	[net]
ffff800000001000 t below	[arm]
EOF
sed 's/^[0-9a-f]*/0000000000000000/' list >hidden

# expect NAMES FILE ADDRESS_OF_TEXT ADDRESS...
expect() {
  testrun "$abs_builddir"/outputs/kallsyms "${@:2}" | diff -u <(echo "$1") -
}

k=ffffffff
expect 'first+0 first+ff second+f second+efd00 ? ? ? ?' list - \
  ${k}81000100 ${k}810001ff ${k}8100020f ${k}810eff10 ${k}81100000 \
  ${k}81200010 ${k}80000000 1008
expect 'first+1 early+10 late+10 ? below+1 first+2' list ${k}81000000 \
  ${k}81000101 ${k}c0001010 ${k}c0002010 ${k}c0902010 ffff800000001001 \
  ${k}81000102
expect 'below+1' list - ffff800000001001
# From another boot: the kernel has moved as a whole, but not its modules.
expect 'first+8 ? ?' list ${k}85000000 ${k}85000108 ${k}81000108 ${k}c4001010
expect '?' hidden - ${k}81000108
expect '?' hidden ${k}81000000 ${k}81000108
head -n 5 list >partial
expect '?' partial - ${k}81000218
expect '?' missing - ${k}81000108

need_perf
[ "$(id -u)" = 0 ] || skip "needs root to sample the kernel"
record dd if=/dev/urandom of=/dev/null bs=1M count=20 status=none
folded
has folded '^dd;.*;[a-z_]*read;.*vfs_read_\[k\];.*_\[k\] [0-9]+$'
lacks folded '_\[k\];.*[^]] [0-9]+$'

# perf's copy of the list is used, unless its addresses are hidden.
saved=".debug/[kernel.kallsyms]/$(perf buildid-list -k)"
mkdir -p "$saved"
sed 's/ vfs_read$/ saved_read/' /proc/kallsyms >"$saved"/kallsyms
folded
has folded ';saved_read_\[k\];'
cp hidden "$saved"/kallsyms
folded
has folded ';vfs_read_\[k\];'

# The same recording, as if from another release of the kernel.
python3 -c 'import os
release = os.uname().release.encode() + b"\0"
data = open("perf.data", "rb").read()
open("perf.data", "wb").write(data.replace(release, b"0" + release[1:]))'
folded
has folded ';\[kernel\]_\[k\] [0-9]+$'
lacks folded '[^]]_\[k\]'
