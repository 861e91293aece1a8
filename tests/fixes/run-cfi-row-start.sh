#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The row after DW_CFA_restore_state starts where it is restored.

. "$srcdir/test-subr.sh"
tempfiles rows.s rows found

cat >rows.s <<'END'
	.globl _start
_start:	.cfi_startproc
	.skip 16
	.cfi_remember_state
	.cfi_def_cfa_offset 64
	.skip 16
	.cfi_restore_state
	.skip 16
	.cfi_endproc
END
${CC-cc} -nostdlib -static -Wl,-Ttext=0x10000 -o rows rows.s || exit 77
testrun "$abs_builddir/addrcfi" -e rows 0x10024 >found || true
cat found
grep -qF '0x10024 => [0x10020, 0x10030)' found
