/* void call_on_stack(void *argument, void (*function)(void *), void *stack_top), for x86-64. */

	.text
	.globl call_on_stack
	.hidden call_on_stack
	.type call_on_stack, @function
call_on_stack:
	.cfi_startproc
	push %rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq %rsp, %rbp
	.cfi_def_cfa_register %rbp
	movq %rdx, %rsp
	call *%rsi
	leave
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc
	.size call_on_stack, . - call_on_stack

	.section .note.GNU-stack, "", @progbits
