/* The functions of libc that end a process without its exit handlers. Both front libraries export
 * them. */
#include "common/core/process/recovery.h"
#include "common/entry/next_definition.h"
#include "common/sources/last_stacks/note.h"

#undef NDEBUG /* which hides __assert_fail() */
#include <assert.h>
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

DEFINE_NEXT(abort)
EXPORTED void abort(void)
{
    last_stack_note_abort();
    next_abort()();
    __builtin_unreachable();
}

/* libc's own call of abort() passes ours by. */
DEFINE_NEXT(__assert_fail)
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED void __assert_fail(const char *claim, const char *file, unsigned line,
                            const char *function)
{
    last_stack_note_abort();
    next___assert_fail()(claim, file, line, function);
    __builtin_unreachable();
}
