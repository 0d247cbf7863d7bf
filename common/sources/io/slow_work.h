/* A signal handler may do I/O wherever it has interrupted the program. So the slow paths of this
 * source use no allocator and no lock of the loader's, and take their own locks only in here. */
#ifndef MPIPROF_SOURCES_IO_SLOW_WORK_H
#define MPIPROF_SOURCES_IO_SLOW_WORK_H

#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"

/* As alternate_stack_run(), but no signal arrives: its handler's I/O would be taken for ours. */
static inline void io_run_slowly(void (*work)(void *argument), void *argument)
{
    uint64_t blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
    alternate_stack_run(work, argument);
    signals_mask(SIG_SETMASK, blocked);
}

#endif
