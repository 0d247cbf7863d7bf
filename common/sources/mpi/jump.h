/* Tells the MPI back end of each longjmp, which may leave a call without returning from it. */
#ifndef MPIPROF_SOURCES_MPI_JUMP_H
#define MPIPROF_SOURCES_MPI_JUMP_H

#include "common/base/compiler.h"

/* Called with the jmp_buf just before the jump, perhaps in a signal handler. May be NULL. */
extern void (*_Atomic jump_listener)(const void *buffer) CORE_SYMBOL(jump_listener);

/* The stack pointer that a jmp_buf will restore; 0 if that cannot be told. */
uintptr_t jump_stack_pointer(const void *buffer) CORE_SYMBOL(jump_stack_pointer);

#endif
