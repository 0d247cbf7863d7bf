/* Ends the calls that a thread leaves without returning: by an exception or a longjmp from a
 * callback, or by being cancelled. They must end at that moment, or the work that follows would
 * count as MPI. It costs nothing to a call that returns. */
#ifndef MPIPROF_BACKEND_ABANDONED_H
#define MPIPROF_BACKEND_ABANDONED_H

#include "common/base/compiler.h"

/* Has the unwinder tell us when it takes down the frame of the function that this is part of. A
 * cleanup attribute would do that too, but would tie the program to libgcc's shared unwinder. 0x1b
 * says that the address is stored as 4 bytes, relative to where they are. It must be inlined even
 * without optimisation. */
static inline __attribute__((always_inline)) void *watch_for_unwinding(void *target)
{
#if defined __GCC_HAVE_DWARF2_CFI_ASM
    __asm__ volatile(".cfi_personality 0x1b, abandoned_personality");
#endif
    return target;
}

#endif
