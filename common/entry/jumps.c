/* libc's jumps, by which a handler may leave an MPI or I/O call. <setjmp.h> is left out, since a
 * fortified build would have it give all four one name. */
#include "common/base/unwrapped.h"
#include "common/sources/io/calls.h"
#include "common/sources/mpi/source.h"
#include "common/sources/trace/events.h"

typedef void jump_function(void *buffer, int value);

static void announce_and_jump(jump_function *jump, void *buffer, int value)
{
    void (*listener)(const void *) = jump_listener;
    trace_before_jump();
    io_before_jump(buffer);
    if (listener)
        listener(buffer);
    jump(buffer, value);
}

#define JUMP(name)                                                                                 \
    EXPORTED jump_function jump_as_##name __asm__(#name);                                          \
    DEFINE_LIBC_GETTER(next_##name, jump_as_##name, libc_dlsym(RTLD_NEXT, #name))                  \
    void jump_as_##name(void *buffer, int value)                                                   \
    {                                                                                              \
        announce_and_jump(next_##name(), buffer, value);                                           \
    }

JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)
