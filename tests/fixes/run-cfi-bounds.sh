#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Bytes that follow a CFI entry, or its augmentation data, are not part of it.

. "$srcdir/test-subr.sh"

tempfiles cfi.s cfi.o cfi.out

# expect TEXT AUGMENTATION AUGMENTATION_DATA FDE_BYTES
expect()
{
  cat >cfi.s <<EOF
	.section .debug_frame
	.4byte 2f - 1f
1:	.4byte -1
	.byte 1
	.asciz "$2"
	.byte 1, 1, 0, $3
2:	.4byte 4f - 3f
3:	.4byte 0
	$4
4:	.4byte 1, 0
EOF
  ${CC:-cc} -c cfi.s
  testrun_out cfi.out "$abs_builddir/dwarfcfi" cfi.o 0
  cat cfi.out
  grep -qF "$1" cfi.out
}

# DW_CFA_advance_loc1, with its operand and without.
expect '0 => [0, 0x7)' zR '1, 3' '.4byte 0, 16; .byte 0, 2, 7'
expect 'invalid CFI' zR '1, 3' '.4byte 0, 16; .byte 0, 2'

# 'R' needs a byte of augmentation data.  The DW_CFA_nop that follows must not
# be taken for DW_EH_PE_absptr.
expect '0 => [0, 0x10)' zXR '1, 0' '.dc.a 0, 16; .byte 0'
expect 'no matching address range' zXR '0, 0' '.dc.a 0, 16; .byte 0'
expect 'no matching address range' R 0 '.dc.a 0, 16'
