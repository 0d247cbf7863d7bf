/* The exported syscall(), by which a program may close a descriptor, or set or send a signal. Every
 * other call goes on by a jump, as one that makes a thread or a child cannot return through a
 * frame. */
#include <sys/syscall.h>

/* The same on every machine, and missing from older headers. */
#define CLOSE_RANGE 436

	.text
	.globl syscall
	.type syscall, @function
syscall:
	.cfi_startproc
#if defined(__x86_64__)
	endbr64
	.irp number, SYS_close, SYS_dup2, SYS_dup3, CLOSE_RANGE
	cmpl $\number, %edi
	je syscall_closing
	.endr
	cmpl $SYS_rt_sigaction, %edi
	je syscall_setting_action
	.irp number, SYS_tkill, SYS_tgkill
	cmpl $\number, %edi
	je syscall_killing_thread
	.endr
	jmp *next_syscall(%rip)
#else
	.irp number, SYS_close, SYS_dup3, CLOSE_RANGE
	cmp w0, \number
	b.eq 1f
	.endr
	cmp w0, SYS_rt_sigaction
	b.eq 2f
	.irp number, SYS_tkill, SYS_tgkill
	cmp w0, \number
	b.eq 3f
	.endr
	adrp x16, next_syscall
	ldr x16, [x16, :lo12:next_syscall]
	br x16
1:	b syscall_closing
2:	b syscall_setting_action
3:	b syscall_killing_thread
#endif
	.cfi_endproc
	.size syscall, . - syscall

	.section .note.GNU-stack, "", @progbits
