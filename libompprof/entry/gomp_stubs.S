/* The exported stand-ins for libgomp's functions. Each jumps through its slot of gomp_targets, so
 * that the target sees the program's own arguments and return address. */
#include "libompprof/gomp_entries.h"

.macro stub name
    .globl \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
#if defined(__x86_64__)
    endbr64
    movl $entry, %r11d
    jmp *gomp_targets + 8 * entry(%rip)
#else
    mov w17, entry
    adrp x16, gomp_targets + 8 * entry
    add x16, x16, :lo12:gomp_targets + 8 * entry
    ldar x16, [x16]
    br x16
#endif
    .cfi_endproc
    .size \name, . - \name
    .set entry, entry + 1
.endm

/* A symbol with no default version is hidden from the linker, but not from the loader. So a static
 * libgomp supplies these functions itself, where a stand-in would have nothing to jump to.
 * MPIPROF_1, as the first version, answers the callers that ask for none. */
.macro hidden_stub name
    stub \name
    .irp version, GOMP_1.0, GOMP_2.0, GOMP_4.0, GOMP_4.5, GOMP_5.0, OMP_3.0
    .globl \name\().\version
    .set \name\().\version, \name
    .symver \name\().\version, \name@\version, remove
    .endr
    .symver \name, \name@MPIPROF_1, remove
.endm

#define STUB(name, shape, words) hidden_stub name;

    .text
    .set entry, 0
GOMP_ENTRIES(STUB)

/* The target of a slot that is not bound. The entry's number is in r11, or x17. */
    .globl gomp_route_and_jump
    .hidden gomp_route_and_jump
    .type gomp_route_and_jump, @function
    .p2align 4
gomp_route_and_jump:
    .cfi_startproc
#if defined(__x86_64__)
    endbr64
    subq $56, %rsp
    .cfi_adjust_cfa_offset 56
    movq %rdi, 0(%rsp)
    movq %rsi, 8(%rsp)
    movq %rdx, 16(%rsp)
    movq %rcx, 24(%rsp)
    movq %r8, 32(%rsp)
    movq %r9, 40(%rsp)
    movq %rdi, %rdx
    movq 56(%rsp), %rsi
    movl %r11d, %edi
    call gomp_route
    movq 0(%rsp), %rdi
    movq 8(%rsp), %rsi
    movq 16(%rsp), %rdx
    movq 24(%rsp), %rcx
    movq 32(%rsp), %r8
    movq 40(%rsp), %r9
    addq $56, %rsp
    .cfi_adjust_cfa_offset -56
    jmp *%rax
#else
    stp x17, x30, [sp, -80]!
    .cfi_def_cfa_offset 80
    .cfi_offset x30, -72
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    mov x2, x0
    mov x1, x30
    mov w0, w17
    bl gomp_route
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
    .size gomp_route_and_jump, . - gomp_route_and_jump

    .section .note.GNU-stack, "", @progbits
