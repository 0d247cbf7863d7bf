/* Which frames a longjmp leaves, for the sources whose calls it may end. */
#ifndef MPIPROF_CORE_JUMP_H
#define MPIPROF_CORE_JUMP_H

#include "common/base/compiler.h"

/* Call just before the jump to a jmp_buf. Of `innermost` and the frames around it, those below the
 * result are left. It is 0 if that cannot be told. Async-signal-safe. */
uintptr_t jump_limit(const void *buffer, const void *innermost) CORE_SYMBOL(jump_limit);

#endif
