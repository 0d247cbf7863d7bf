/* The exported dlsym(). The real one learns its caller from the return address, so a look-up that
 * we do not answer must reach it by a jump. */

	.text
	.globl dlsym
	.type dlsym, @function
dlsym:
	.cfi_startproc
#if defined(__x86_64__)
	endbr64
	movq (%rsp), %rdx
	.irp register, rdi, rsi, rdx
	push %\register
	.cfi_adjust_cfa_offset 8
	.endr
	call dlsym_route
	.irp register, rcx, rsi, rdi
	pop %\register
	.cfi_adjust_cfa_offset -8
	.endr
	testq %rax, %rax
	jnz 1f
	jmp *%rdx
#else
	stp x0, x1, [sp, -32]!
	.cfi_def_cfa_offset 32
	str x30, [sp, 16]
	.cfi_offset x30, -16
	mov x2, x30
	bl dlsym_route
	mov x16, x1
	ldp x2, x1, [sp]
	ldr x30, [sp, 16]
	add sp, sp, 32
	.cfi_def_cfa_offset 0
	.cfi_restore x30
	cbnz x0, 1f
	mov x0, x2
	br x16
#endif
1:	ret
	.cfi_endproc
	.size dlsym, . - dlsym

	.section .note.GNU-stack, "", @progbits
