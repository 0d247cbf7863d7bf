/* Assembler macros for exported stubs that jump through a table, so that the target sees the
 * program's own arguments and return address. A stub leaves its number in r11, or x17.
 *
 * Each entry of the table starts unbound. A call through such an entry goes where this returns:
 *
 *     void *resolver(uint32_t number, void *_Atomic *table, const void *return_address,
 *                    const void *first_argument);
 *
 * The resolver may bind entries. It can unbind one by copying a spare entry that follows the last
 * stub's. Floating-point arguments are not saved. */
#ifndef MPIPROF_ENTRY_JUMP_TABLE_H
#define MPIPROF_ENTRY_JUMP_TABLE_H
/* clang-format off */

	.set stub_count, 0

/* Exports the code that follows as NAME@VERSION, which is not NAME's default version. .symver would
 * leave the plain name too, until binutils 2.35. */
	.macro versioned_function name, version
	.globl "\name\()@\version"
	.type "\name\()@\version", @function
"\name\()@\version":
	.endm

/* At the end of that code. */
	.macro versioned_size name, version
	.size "\name\()@\version", . - "\name\()@\version"
	.endm

	.macro stub_jump table
#if defined(__x86_64__)
	movl $stub_count, %r11d
	jmp *\table + 8 * stub_count(%rip)
#else
	mov w17, stub_count
	adrp x16, \table + 8 * stub_count
	add x16, x16, :lo12:\table + 8 * stub_count
	ldar x16, [x16]
	br x16
#endif
	.set stub_count, stub_count + 1
	.endm

/* After the last stub. */
	.macro jump_table table, resolver
	.balign 16
	.type \table\()_unbound, @function
\table\()_unbound:
	.cfi_startproc
#if defined(__x86_64__)
	endbr64
	.irp register, rdi, rsi, rdx, rcx, r8, r9, r11
	push %\register
	.cfi_adjust_cfa_offset 8
	.endr
	movq %rdi, %rcx
	movq 56(%rsp), %rdx
	leaq \table(%rip), %rsi
	movl %r11d, %edi
	call \resolver
	.irp register, r11, r9, r8, rcx, rdx, rsi, rdi
	pop %\register
	.cfi_adjust_cfa_offset -8
	.endr
	jmp *%rax
#else
	stp x17, x30, [sp, -80]!
	.cfi_def_cfa_offset 80
	.cfi_offset x30, -72
	stp x0, x1, [sp, 16]
	stp x2, x3, [sp, 32]
	stp x4, x5, [sp, 48]
	stp x6, x7, [sp, 64]
	mov x3, x0
	mov x2, x30
	adrp x1, \table
	add x1, x1, :lo12:\table
	mov w0, w17
	bl \resolver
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
	.size \table\()_unbound, . - \table\()_unbound

	.data
	.balign 8
\table:
	.rept stub_count + 1
	.quad \table\()_unbound
	.endr
	.endm

/* clang-format on */
#endif
