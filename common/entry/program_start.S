/* Keeps a linker that runs with --as-needed from dropping the front library, whose stubs it cannot
 * see. Every program's start-up code calls this function. Only one that was linked with us asks
 * for this version of it, so a preload does not come here. */

	.text
	.globl __libc_start_main
	.type __libc_start_main, @function
	.symver __libc_start_main, __libc_start_main@@@MPIPROF_1
__libc_start_main:
	.cfi_startproc
#if defined(__x86_64__)
	endbr64
	jmp *next_start(%rip)
#else
	adrp x16, next_start
	ldr x16, [x16, :lo12:next_start]
	br x16
#endif
	.cfi_endproc

	.section .note.GNU-stack, "", @progbits
