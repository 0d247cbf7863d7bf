/* The exported MPI symbols. Each is a jump through stub_targets that leaves the arguments and the
 * return address alone, with its own number in a scratch register: r11, or x17.
 *
 * None has a default version, which hides it from the linker but not from the loader. So a program
 * links as it would without us: it keeps the MPI's shared libraries, or gets a static MPI whole. */

	.text
	.set next_number, 0

	.macro stub name
	.balign 16
	.globl \name
	.type \name, @function
\name:
#if defined(__x86_64__)
	movl $next_number, %r11d
	jmp *stub_targets + 8 * next_number(%rip)
#else
	mov w17, next_number
	adrp x16, stub_targets + 8 * next_number
	add x16, x16, :lo12:stub_targets + 8 * next_number
	ldar x16, [x16]
	br x16
#endif
	.size \name, . - \name
	.symver \name, \name@MPIPROF_1, remove
	.set next_number, next_number + 1
	.endm

	.macro hidden_function name
	.balign 16
	.globl \name
	.hidden \name
	.type \name, @function
\name:
	.endm

	.cfi_startproc
#define MPI_SYMBOL(name, function, entry) stub name
#include "generated/mpi_symbols.def"
	.cfi_endproc

/* Every stub's first target. No MPI function takes a floating-point argument. */
	hidden_function stub_unbound
	.cfi_startproc
#if defined(__x86_64__)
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
#else
	stp x17, x30, [sp, -80]!
	.cfi_def_cfa_offset 80
	.cfi_offset x30, -72
	stp x0, x1, [sp, 16]
	stp x2, x3, [sp, 32]
	stp x4, x5, [sp, 48]
	stp x6, x7, [sp, 64]
	mov w0, w17
	bl stub_bind
	mov x16, x0
	ldp x0, x1, [sp, 16]
	ldp x2, x3, [sp, 32]
	ldp x4, x5, [sp, 48]
	ldp x6, x7, [sp, 64]
	ldp x17, x30, [sp], 80
	.cfi_def_cfa_offset 0
	.cfi_restore x30
	br x16
#endif
	.cfi_endproc
	.size stub_unbound, . - stub_unbound

/* Every Fortran stub's target. The callee sees the stub's number and the program's return address
 * as its first two stack arguments, and the program's own stack arguments after them. */
	hidden_function stub_fortran_gate
	.cfi_startproc
#if defined(__x86_64__)
	push %r11
	.cfi_adjust_cfa_offset 8
	call *stub_fortran_entry(%rip)
	pop %r11
	.cfi_adjust_cfa_offset -8
#else
	stp x17, x30, [sp, -16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x30, -8
	adrp x16, stub_fortran_entry
	ldr x16, [x16, :lo12:stub_fortran_entry]
	blr x16
	fmov d0, x1
	ldp x17, x30, [sp], 16
	.cfi_def_cfa_offset 0
	.cfi_restore x30
#endif
	ret
	.cfi_endproc
	.size stub_fortran_gate, . - stub_fortran_gate

	.section .note.GNU-stack, "", @progbits
