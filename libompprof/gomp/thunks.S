#include "libompprof/gomp/thunks.h"

    .text
    .globl gomp_thunks
    .hidden gomp_thunks
    .type gomp_thunks, @function
    .balign THUNK_BYTES
gomp_thunks:
    .cfi_startproc
    .set thunk, 0
    .rept THUNK_COUNT
#if defined(__x86_64__)
    endbr64
    movl $thunk, %esi
    jmp gomp_run_task
#else
    mov w1, thunk
    b gomp_run_task
#endif
    .balign THUNK_BYTES
    .set thunk, thunk + 1
    .endr
    .cfi_endproc
    .size gomp_thunks, . - gomp_thunks

    .section .note.GNU-stack, "", @progbits
