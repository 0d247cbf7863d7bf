/* See doacross.h. */
#include "libompprof/gomp_entries.h"

.macro jump_to_target name
    .globl wrap_\name
    .hidden wrap_\name
    .type wrap_\name, @function
    .p2align 4
wrap_\name:
    .cfi_startproc
#if defined(__x86_64__)
    endbr64
    jmp *target_of_\name(%rip)
#else
    adrp x16, target_of_\name
    ldr x16, [x16, :lo12:target_of_\name]
    br x16
#endif
    .cfi_endproc
    .size wrap_\name, . - wrap_\name
.endm

#define JUMP(name, shape, words) jump_to_target name;

    .text
GOMP_DOACROSS_ENTRIES(JUMP)

    .section .note.GNU-stack, "", @progbits
