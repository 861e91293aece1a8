// SPDX-License-Identifier: GPL-3.0-or-later
// Code without CFI.  run-labels.sh expects the rule that follows each label.

	.arch armv8.5-a+pauth
	.globl _start
_start:
	mov x29, #0
	mov x30, #0
at_entry:			//= outermost
	mov x0, sp
	blr x1
ret_entry:			//= outermost
	brk #0

	mov x8, #220
	svc #0
at_clone_parent:		//= cfa=r31+0 pc=r30+0
	cbz x0, 1f
	ret
1:	ldp x1, x0, [sp], #16
	blr x1
ret_clone:			//= outermost
	mov x8, #93
	svc #0

at_prologue:			//= cfa=r31+0 pc=r30+0
	bti c
	paciasp
	stp x29, x30, [sp, #-32]!
at_pushed:			//= cfa=r31+32 pc=[cfa-24] r29=[cfa-32]
	mov x29, sp
	str x19, [sp, #16]
	bl at_leaf
ret_body:			//= cfa=r31+32 pc=[cfa-24] r19=[cfa-16] r29=[cfa-32]
	ldr x19, [sp, #16]
	ldp x29, x30, [sp], #32
at_epilogue:			//= cfa=r31+0 pc=r30+0
	autiasp
	ret

at_leaf:			//= cfa=r31+0 pc=r30+0
	subs x0, x0, #1
	b.ne at_leaf
ret_after_no_call:		//= unknown
	retaa

at_large_frame:			//= cfa=r31+40016 pc=[cfa-8] r29=[cfa-16]
	mov x12, #40000
	add sp, sp, x12
	ldp x29, x30, [sp], #16
	retab

at_alloca:			//= cfa=r29+16 pc=[cfa-8] r29=[cfa-16]
	sub sp, sp, x0
	mov sp, x29
	ldp x29, x30, [sp], #16
	br x16

at_other_link:			//= cfa=r31+0 pc=r15+0
	ret x15

at_switch:			//= unknown
	br x3

at_longjmp:			//= unknown
	ldp x29, x30, [x0, #80]
	ldr x2, [x0, #104]
	mov sp, x2
	ret

// The callee does not return, and the next function is no continuation.
	blr x0
ret_falls_off:			//= unknown
	stp x29, x30, [sp, #-16]!
	blraaz x1
ret_authenticated:		//= cfa=r31+16 pc=[cfa-8] r29=[cfa-16]
	ldp x29, x30, [sp], #16
	ret

	sub sp, sp, #48
	stp x30, x19, [sp, #32]
	blr x2
ret_never_returns:		//= cfa=r31+48 pc=[cfa-16] r19=[cfa-8]
	blr x19
	brk #0

	nop
ret_coroutine:			//= outermost
	mov x0, x19
	cbnz x0, at_longjmp
	b _start

ret_sigreturn:			//= signal cfa=[r31+560] pc=[r31+568] r0=[r31+312] r1=[r31+320] r2=[r31+328] r3=[r31+336] r4=[r31+344] r5=[r31+352] r6=[r31+360] r7=[r31+368] r8=[r31+376] r9=[r31+384] r10=[r31+392] r11=[r31+400] r12=[r31+408] r13=[r31+416] r14=[r31+424] r15=[r31+432] r16=[r31+440] r17=[r31+448] r18=[r31+456] r19=[r31+464] r20=[r31+472] r21=[r31+480] r22=[r31+488] r23=[r31+496] r24=[r31+504] r25=[r31+512] r26=[r31+520] r27=[r31+528] r28=[r31+536] r29=[r31+544] r30=[r31+552]
	mov x8, #139
	svc #0
