#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# A few bytes of CFI cannot make libdw allocate gigabytes.

. "$srcdir/test-subr.sh"

tempfiles cfi.s cfi.o cfi.out

# expect TEXT FDE_INSTRUCTIONS
expect()
{
  cat >cfi.s <<EOF
	.section .debug_frame
	.4byte 12, -1
	.byte 1, 0, 1, 1, 0, 0, 0, 0
	.4byte 2f - 1f
1:	.4byte 0
	.dc.a 0, 16
	$2
2:
EOF
  ${CC:-cc} -c cfi.s
  testrun_out cfi.out "$abs_builddir/dwarfcfi" cfi.o 0
  cat cfi.out
  grep -qF "$1" cfi.out
}

good='0 => [0, 0x10)'
same_value=8 remember_state=10 restore_state=11

expect "$good" ".byte $same_value; .uleb128 16383"
expect 'invalid CFI' ".byte $same_value; .uleb128 16384"

expect "$good" ".fill 256, 1, $remember_state"
expect 'invalid CFI' ".fill 257, 1, $remember_state"

# Only the states that are remembered at one time count.
expect "$good" ".rept 1000; .byte $remember_state, $restore_state; .endr"
