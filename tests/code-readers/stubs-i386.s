# SPDX-License-Identifier: GPL-3.0-or-later
# Code without CFI.  run-labels.sh expects the rule that follows each label.

	.globl _start
_start:
	xor %ebp, %ebp
	and $-16, %esp
	call thunk
at_entry:			#= outermost
	push %eax
	call *%edx
ret_entry:			#= outermost
	hlt

thunk:	mov (%esp), %ebx
	ret

	mov $120, %al
	int $0x80
	test %eax, %eax
	jnz 1f
	mov %ebp, %eax
	xor %ebp, %ebp
	call *%eax
ret_clone:			#= outermost
	mov %eax, %ebx
	xor %eax, %eax
	inc %eax
	int $0x80
	hlt
1:	ret

	nop
ret_sigreturn:			#= signal cfa=[r4+32] pc=[r4+60] r7=[r4+20] r6=[r4+24] r5=[r4+28] r3=[r4+36] r2=[r4+40] r1=[r4+44] r0=[r4+48]
	pop %eax
	mov $119, %eax
at_sigreturn:			#= signal cfa=[r4+28] pc=[r4+56] r7=[r4+16] r6=[r4+20] r5=[r4+24] r3=[r4+32] r2=[r4+36] r1=[r4+40] r0=[r4+44]
	int $0x80
ret_rt_sigreturn:		#= signal cfa=[r4+188] pc=[r4+216] r7=[r4+176] r6=[r4+180] r5=[r4+184] r3=[r4+192] r2=[r4+196] r1=[r4+200] r0=[r4+204]
	mov $173, %eax
	int $0x80

ret_coroutine:			#= outermost
	lea (%esp,%ebx,4), %esp
	hlt

at_inline_thunk:		#= cfa=r4+4 pc=[cfa-4]
	call 1f
1:	pop %ecx
	ret

pops:	ret $4

	call pops
ret_callee_pops:		#= cfa=r4+32 pc=[cfa-4]
	add $24, %esp
	ret

	call *%eax
ret_unseen_callee_pops:		#= unknown
	add $24, %esp
	ret

# The arguments stay, so the block that follows is not a continuation.
	push %eax
	call *%eax
ret_falls_into_block:		#= unknown
	jmp 1f
1:	add $12, %esp
	ret

at_before_cfa_is_saved:		#= unknown
	call thunk
	push %ecx
at_realigned:			#= cfa=[r5-4] pc=[cfa-4] r5=[r5+0]
	mov -4(%ebp), %ecx
	leave
at_realigned_epilogue:		#= cfa=r1+0 pc=[cfa-4]
	lea -4(%ecx), %esp
	ret
