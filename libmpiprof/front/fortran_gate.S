/* Every Fortran stub's target. It calls stub_fortran_entry, which sees the stub's number and the
 * program's return address as its first two stack arguments, and the program's own after them. */

	.globl stub_fortran_gate, stub_fortran_entry
	.hidden stub_fortran_gate, stub_fortran_entry

	.bss
	.balign 8
stub_fortran_entry:
	.zero 8

	.text
	.balign 16
	.type stub_fortran_gate, @function
stub_fortran_gate:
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
