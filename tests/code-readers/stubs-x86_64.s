# SPDX-License-Identifier: GPL-3.0-or-later
# Code without CFI.  run-labels.sh expects the rule that follows each label.

	.globl _start
ends_in_call:
	push %rbx
	call *%rax
ret_before_entry:		#= cfa=r7+16 pc=[cfa-8] r3=[cfa-16]
_start:
	xor %ebp, %ebp
at_entry:			#= outermost
	mov %rsp, %rdi
	and $-16, %rsp
	call *%rdx
ret_entry:			#= outermost
	hlt

	mov $56, %eax
	syscall
at_clone_parent:		#= cfa=r7+8 pc=[cfa-8]
	test %eax, %eax
	jnz 1f
	xor %ebp, %ebp
at_clone_child:			#= outermost
	pop %rdi
	call *%r9
ret_clone:			#= outermost
	mov %eax, %edi
	xor %eax, %eax
	mov $60, %al
	syscall
	hlt
1:	ret

	pop %rdi
at_vfork:			#= cfa=r7+0 pc=r5+0
	mov $58, %eax
	syscall
	push %rdi
	ret

	nop
ret_sigreturn:			#= signal cfa=[r7+160] pc=[r7+168] r8=[r7+40] r9=[r7+48] r10=[r7+56] r11=[r7+64] r12=[r7+72] r13=[r7+80] r14=[r7+88] r15=[r7+96] r5=[r7+104] r4=[r7+112] r6=[r7+120] r3=[r7+128] r1=[r7+136] r0=[r7+144] r2=[r7+152]
	mov $15, %rax
	syscall
at_in_sigreturn:		#= signal cfa=[r7+160] pc=[r7+168] r8=[r7+40] r9=[r7+48] r10=[r7+56] r11=[r7+64] r12=[r7+72] r13=[r7+80] r14=[r7+88] r15=[r7+96] r5=[r7+104] r4=[r7+112] r6=[r7+120] r3=[r7+128] r1=[r7+136] r0=[r7+144] r2=[r7+152]
	ret

	nop
ret_coroutine:			#= outermost
	mov %rbx, %rsp
	mov (%rsp), %rdi
	test %rdi, %rdi
	hlt

# V8 moves the return address up past the arguments that it drops.
at_moved_return:		#= unknown
	leave
	pop %rcx
	lea 8(%r15), %rsp
	push %rcx
	ret

# Go's runtime.goexit.
	.balign 16, 0xcc
	nop
ret_goroutine:			#= outermost
	call at_leaf
	nop
	int3

at_leaf:			#= cfa=r7+8 pc=[cfa-8]
	dec %ecx
	jnz at_leaf
ret_after_no_call:		#= unknown
	ret

at_red_zone:			#= cfa=r7+8 pc=[cfa-8] r3=[cfa-16]
	mov -8(%rsp), %rbx
	ret

at_probe_loop:			#= unknown
	sub $4096, %rsp
	cmp %r11, %rsp
	jne at_probe_loop
	add $16384, %rsp
	ret

at_paths_disagree:		#= unknown
	jz 1f
	pop %rax
1:	ret

at_switch:			#= unknown
	jmp *%rax

at_indirect_tail_call:		#= cfa=r7+16 pc=[cfa-8] r3=[cfa-16]
	pop %rbx
	jmp *%rax

at_longjmp:			#= unknown
	mov 48(%rdi), %rsp
	jmp *56(%rdi)

at_switch_stacks:		#= unknown
	mov %rsp, (%rdi)
	mov %rsi, %rsp
	pop %rbx
	ret

at_retpoline:			#= unknown
	mov %r11, (%rsp)
	ret

# The callee does not return, and the next function is no continuation.
at_falls_off:			#= unknown
	call *%rax
ret_falls_off:			#= unknown
	push %rbx
	call *%rax
	pop %rbx
	ret

# The frame pointer is set, but rbx is not yet where the epilogue finds it.
at_half_prologue:		#= cfa=r6+16 pc=[cfa-8] r3=? r6=[cfa-16]
	push %rbx
	sub %rdi, %rsp
at_alloca:			#= cfa=r6+16 pc=[cfa-8] r3=[cfa-24] r6=[cfa-16]
	mov -8(%rbp), %rbx
	leave
	ret

	.p2align 4
	push %r12
	push %rbx
	push %rax
	call *%rsi
	call *%rbx
ret_never_returns:		#= cfa=r7+32 pc=[cfa-8] r3=[cfa-24] r12=[cfa-16]
	mov %eax, %edi
	call *%r12
	int3

# Go does not align its frames.
	call *%rax
ret_unaligned:			#= cfa=r7+24 pc=[cfa-8]
	add $16, %rsp
	ret

# Two such frames add up to an aligned one, but the first is no part of this.
	.p2align 4
	sub $16, %rsp
	call never_returns
	nop
	sub $24, %rsp
	call *%rax
ret_second_function:		#= cfa=r7+32 pc=[cfa-8]
never_returns:
	int3

# The next function's frame is told by the last call, not by one that has
# arguments on the stack.
	call *%rax
ret_with_arguments:		#= unknown
	add $16, %rsp
	call *%rax
	ret

# A call that does not return is followed by the head of a PLT.
	.p2align 4
	push %rbx
	sub $64, %rsp
	call *%rax
ret_before_plt:			#= cfa=r7+80 pc=[cfa-8] r3=[cfa-16]
	nop
	push 0x1000(%rip)
	jmp *0x1002(%rip)

# No return can be reached, and the prologue is far away.
	.p2align 4, 0xcc
at_record_entry:		#= cfa=r7+8 pc=[cfa-8]
	push %rbp
at_record_pushed:		#= cfa=r7+16 pc=[cfa-8]
	mov %rsp, %rbp
	jmp *%rax
	.fill 10000, 1, 0x90
	call *%rax
ret_in_record:			#= cfa=r6+16 pc=[cfa-8] r3=? r6=[cfa-16] r12=? r13=? r14=? r15=?
	mov -8(%rbp), %rax
	jmp *%rax

# The next function has nothing to do with that frame pointer.
	sub $8, %rsp
	jmp *%rax
	.fill 4000, 1, 0x90
	call *%rax
ret_ignores_record:		#= unknown
	jmp *%rax

# Nor has one that keeps data there.
	push %rbp
	mov %rdi, %rbp
	jmp *%rax
	.fill 4000, 1, 0x90
	call *%rax
ret_data_in_fp:			#= unknown
	mov -8(%rbp), %rax
	jmp *%rax
