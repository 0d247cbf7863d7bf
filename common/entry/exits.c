/* The functions of libc that end a process without its exit handlers. Both front libraries export
 * them. */
#include "common/core/process/recovery.h"
#include "common/entry/next_definition.h"
#include "common/sources/last_stacks/own_stack.h"

#include <stdlib.h>
#include <unistd.h>

#define WRAP_EXIT(name)                                                                            \
    DEFINE_NEXT(name)                                                                              \
    EXPORTED void name(int status)                                                                 \
    {                                                                                              \
        last_stack_note_exit();                                                                    \
        recovery_skip_exit_handlers();                                                             \
        next_##name()(status);                                                                     \
        __builtin_unreachable();                                                                   \
    }

WRAP_EXIT(_exit)
WRAP_EXIT(_Exit)
