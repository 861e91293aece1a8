#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The compiled rules agree with dwarf_cfi_addrframe all over the system's
# libraries, for each machine, and their packed forms with them.

. "$srcdir/common-subr.sh"
need_x86
need "$aarch64_root/lib/libc.so.6" "$aarch64_root/lib/libstdc++.so.6"

library() { realpath "$(gcc "$1" -print-file-name="$2")"; }

set -- \
  "$(library -m64 libc.so.6)" "$(library -m64 libstdc++.so.6)" \
  "$(library -m64 ld-linux-x86-64.so.2)" \
  "$(library -m32 libc.so.6)" "$(library -m32 ld-linux.so.2)" \
  "$aarch64_root/lib/libc.so.6" "$aarch64_root/lib/libstdc++.so.6" \
  "$aarch64_root/lib/ld-linux-aarch64.so.1"
testrun "$abs_builddir/tracker/every-rule" "$@"
testrun "$abs_builddir/tracker/packed-rules" "$@"
