# Frames that only hand-written x86_64 code has, for assembly.c.
# SPDX-License-Identifier: GPL-3.0-or-later

	.macro	function name
	.globl	\name
	.type	\name, @function
\name:
	.endm

	.macro	end name
	.size	\name, . - \name
	.endm

	.macro	spin
	mov	$300000, %ecx
1:	dec	%ecx
	jnz	1b
	.endm

# A leaf whose CFA is in a register that calls do not preserve.
	.macro	leaf_by reg
	function leaf_by_\reg
	.cfi_startproc
	mov	%rsp, %\reg
	.cfi_def_cfa_register \reg
	sub	$256, %rsp
	and	$-64, %rsp
	spin
	mov	%\reg, %rsp
	.cfi_def_cfa_register rsp
	ret
	.cfi_endproc
	end	leaf_by_\reg
	.endm

# A caller of leaf whose CFA is in one that they do.
	.macro	via reg
	function via_\reg
	.cfi_startproc
	push	%\reg
	.cfi_def_cfa_offset 16
	.cfi_offset \reg, -16
	mov	%rsp, %\reg
	.cfi_def_cfa_register \reg
	sub	$256, %rsp
	and	$-64, %rsp
	call	leaf
	mov	%\reg, %rsp
	.cfi_def_cfa_register rsp
	pop	%\reg
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
	end	via_\reg
	.endm

	.text
	leaf_by	rax
	leaf_by	r10
	via	rbx
	via	r15

# Like a kernel of OpenBLAS: no CFI, a realigned stack, and a long way to go.
	function leaf_unrolled
	sub	$24, %rsp
	mov	%rbx, (%rsp)
	mov	%rbp, 8(%rsp)
	mov	%rsp, %rbx
	sub	$512, %rsp
	and	$-256, %rsp
	xor	%ebp, %ebp
	spin
	.rept	30
	test	%ebp, %ebp
	jnz	2f
	.rept	200
	add	%rax, %rdx
	.endr
2:	mov	%rdx, 16(%rsp)
	.endr
	mov	%rbx, %rsp
	mov	(%rsp), %rbx
	mov	8(%rsp), %rbp
	add	$24, %rsp
	ret
	end	leaf_unrolled

# As in GCC's epilogues, the CFI leaves rbp in its slot after it is popped.
	function leaf_popped
	.cfi_startproc
	push	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset rbp, -16
	pop	%rbp
	.cfi_def_cfa_offset 8
	spin
	ret
	.cfi_endproc
	end	leaf_popped

# Here the same CFI means that the caller's rbp is lost to a sample.  The
# register is given the value that would make for a skipped caller.
	function leaf_red_zone
	.cfi_startproc
	mov	%rbp, -8(%rsp)
	.cfi_offset rbp, -16
	mov	(%rbp), %rbp
	spin
	mov	-8(%rsp), %rbp
	ret
	.cfi_endproc
	end	leaf_red_zone

	function leaf_no_cfi
	push	%rbx
	spin
	pop	%rbx
	ret
	end	leaf_no_cfi

# Its CFI has no rule for the return address.
	function dead_end
	.cfi_startproc simple
	.cfi_def_cfa rsp, 0
	sub	$8, %rsp
	call	leaf
	add	$8, %rsp
	ret
	.cfi_endproc
	end	dead_end

# It faults on its first byte, right after a function with other CFI.
	function before_victim
	.cfi_startproc
	push	%rax
	.cfi_adjust_cfa_offset 8
	int3
	.cfi_endproc
	end	before_victim
	function victim
	.cfi_startproc
	ud2
	.cfi_endproc
	end	victim

# These are copied to anonymous memory.  Their argument is a function.
	.data
	.globl	jit_framed, jit_frameless, jit_framed_leaf, jit_frameless_leaf
	.globl	jit_passed_on
jit_framed:
	push	%rbp
	mov	%rsp, %rbp
	sub	$64, %rsp
	call	*%rdi
	leave
	ret
# As in Java, the inner two save the frame pointer and do not set it.
jit_passed_on:
	push	%rbp
	mov	%rsp, %rbp
	call	1f
	pop	%rbp
	ret
1:	push	%rbp
	call	2f
	pop	%rbp
	ret
2:	push	%rbp
	call	*%rdi
	pop	%rbp
	ret
jit_frameless:
	push	%rax
	call	*%rdi
	pop	%rax
	ret
jit_framed_leaf:
	push	%rbp
	mov	%rsp, %rbp
	push	$0
	spin
	leave
	ret
jit_frameless_leaf:
	spin
	ret
	.skip	64

	.section .note.GNU-stack, "", @progbits
