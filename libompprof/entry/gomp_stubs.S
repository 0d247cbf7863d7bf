/* The exported stand-ins for libgomp's functions. gomp_routes.c decides where each jumps. */
#include "common/entry/jump_table.h"
#include "libompprof/gomp_entries.h"

/* A symbol with no default version is hidden from the linker, but not from the loader. So a static
 * libgomp supplies these functions itself, where a stand-in would have nothing to jump to.
 * MPIPROF_1, as the first version, answers the callers that ask for none. */
#define VERSIONS MPIPROF_1, GOMP_1.0, GOMP_2.0, GOMP_4.0, GOMP_4.5, GOMP_5.0, OMP_3.0

.macro hidden_stub name
    .p2align 4
    .irp version, VERSIONS
    versioned_function \name, \version
    .endr
    .cfi_startproc
#if defined(__x86_64__)
    endbr64
#endif
    stub_jump gomp_targets
    .cfi_endproc
    .irp version, VERSIONS
    versioned_size \name, \version
    .endr
.endm

#define STUB(name, shape, words) hidden_stub name;

    .text
GOMP_ENTRIES(STUB)

    jump_table gomp_targets, gomp_route

    .section .note.GNU-stack, "", @progbits
