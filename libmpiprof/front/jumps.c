/* libc's jumps, by which an error handler may leave an MPI call. <setjmp.h> is left out, since a
 * fortified build would have it give all four one name. */
#include "common/base/unwrapped.h"
#include "common/sources/mpi/jump.h"

#include <dlfcn.h>

typedef void jump_function(void *buffer, int value);

enum jump { LONGJMP, BSD_LONGJMP, SIGLONGJMP, CHECKED_LONGJMP, JUMP_COUNT };

static jump_function *next_definition(enum jump jump)
{
    static const char names[JUMP_COUNT][16] = {"longjmp", "_longjmp", "siglongjmp",
                                               "__longjmp_chk"};
    static void *_Atomic definitions[JUMP_COUNT];
    if (!definitions[jump])
        definitions[jump] = libc_dlsym(RTLD_NEXT, names[jump]);
    return (jump_function *)definitions[jump];
}

/* A signal handler may jump, and dlsym() is not safe there. */
__attribute__((constructor)) static void find_definitions(void)
{
    for (int jump = 0; jump < JUMP_COUNT; jump++)
        next_definition(jump);
}

static void announce_and_jump(enum jump jump, void *buffer, int value)
{
    void (*listener)(const void *) = jump_listener;
    if (listener)
        listener(buffer);
    next_definition(jump)(buffer, value);
}

#define JUMP(name, jump)                                                                           \
    EXPORTED jump_function jump_as_##name __asm__(#name);                                          \
    void jump_as_##name(void *buffer, int value)                                                   \
    {                                                                                              \
        announce_and_jump(jump, buffer, value);                                                    \
    }

JUMP(longjmp, LONGJMP)
JUMP(_longjmp, BSD_LONGJMP)
JUMP(siglongjmp, SIGLONGJMP)
JUMP(__longjmp_chk, CHECKED_LONGJMP)
