/* The exported MPI symbols, for x86-64. Each is a jump through stub_targets that leaves the
 * arguments and the return address alone, with its own number in r11. */

	.text
	.set next_number, 0

	.macro stub name, shown_to_linker
	.balign 16
	.globl \name
	.type \name, @function
\name:
	movl $next_number, %r11d
	jmp *stub_targets + 8 * next_number(%rip)
	.size \name, . - \name
	.if \shown_to_linker == 0
	.symver \name, \name@MPIPROF_1, remove
	.endif
	.set next_number, next_number + 1
	.endm

	.macro hidden_function name
	.balign 16
	.globl \name
	.hidden \name
	.type \name, @function
\name:
	.endm

	hidden_function stubs_begin
	.cfi_startproc
#define MPI_SYMBOL(name, function, entry, shown_to_linker) stub name, shown_to_linker
#include "generated/mpi_symbols.def"
	.cfi_endproc
	hidden_function stubs_end

/* Every stub's first target. No MPI function takes a floating-point argument. */
	hidden_function stub_unbound
	.cfi_startproc
	.irp register, rdi, rsi, rdx, rcx, r8, r9, r11
	push %\register
	.cfi_adjust_cfa_offset 8
	.endr
	movl %r11d, %edi
	call stub_bind
	movq %rax, %r10
	.irp register, r11, r9, r8, rcx, rdx, rsi, rdi
	pop %\register
	.cfi_adjust_cfa_offset -8
	.endr
	jmp *%r10
	.cfi_endproc
	.size stub_unbound, . - stub_unbound

/* Every Fortran stub's target. The callee sees the stub's number and the program's return address
 * as its first two stack arguments, and the program's own stack arguments after them. */
	hidden_function stub_fortran_gate
	.cfi_startproc
	push %r11
	.cfi_adjust_cfa_offset 8
	call *stub_fortran_entry(%rip)
	pop %r11
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_endproc
	.size stub_fortran_gate, . - stub_fortran_gate

	.section .note.GNU-stack, "", @progbits
