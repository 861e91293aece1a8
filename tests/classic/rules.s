# One row of x86_64 CFI for each odd thing that a rule can say.
# SPDX-License-Identifier: GPL-3.0-or-later

	.macro row directives:vararg
	.cfi_startproc
	nop
	.irp directive, \directives
	\directive
	.endr
	nop
	nop
	.cfi_endproc
	.endm

	.text
	row ".cfi_signal_frame"
	row ".cfi_undefined 16"
	row ".cfi_same_value 16"
	row ".cfi_register 16, 5"
	row ".cfi_register 16, 40"
	row ".cfi_return_column 5"
	row ".cfi_return_column 40"
	row ".cfi_undefined 7"
	row ".cfi_same_value 7"
	row ".cfi_offset 7, -16"
	row ".cfi_undefined 6"
	row ".cfi_val_offset 6, -32"
	row ".cfi_register 6, 12", ".cfi_register 12, 6"
	row ".cfi_offset 1, -16", ".cfi_offset 15, -24", ".cfi_offset 20, -32"
	row ".cfi_offset 6, 64", ".cfi_offset 16, -24"
	row ".cfi_def_cfa_offset 0"
	row ".cfi_def_cfa_offset 13"
	row ".cfi_def_cfa_offset 0x7ffffff0"
	row ".cfi_def_cfa 6, -16"
	row ".cfi_def_cfa 3, 16"
	row ".cfi_def_cfa 10, 0"
	row ".cfi_def_cfa 16, 8"
	row ".cfi_def_cfa 40, 8"

	# No CFI.
	nop
	nop

	# The CFA is *(rbp - 8); is 1 / 0; and is an empty expression.
	row ".cfi_escape 0x0f, 3, 0x76, 0x78, 0x06"
	row ".cfi_escape 0x0f, 3, 0x31, 0x30, 0x1b"
	row ".cfi_escape 0x0f, 0"
	# rbp is at rsp + 8; is the address 0x10 of the file; is at the CFA;
	# and needs an operation that does not exist.
	row ".cfi_escape 0x10, 6, 2, 0x77, 8"
	row ".cfi_escape 0x16, 6, 9, 0x03, 0x10, 0, 0, 0, 0, 0, 0, 0"
	row ".cfi_escape 0x10, 6, 1, 0x96"
	row ".cfi_escape 0x16, 6, 1, 0x01"
	# The return address is 0; and is the low half of *rsp.
	row ".cfi_escape 0x16, 16, 1, 0x30"
	row ".cfi_escape 0x16, 16, 4, 0x77, 0, 0x94, 4"
	# An instruction that does not exist, and a state that was not saved.
	row ".cfi_escape 0x3f"
	row ".cfi_escape 0x0b"
