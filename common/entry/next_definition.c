#include "common/entry/next_definition.h"

#include "common/entry/imports.h"

void *libmpiprof_unwrapped(const char *name)
{
    /* Volatile, because after a tail call RTLD_NEXT would count from the caller's library. */
    void *volatile definition = libc_dlsym(RTLD_DEFAULT, name);
    if (is_front_code(definition))
        definition = libc_dlsym(RTLD_NEXT, name);
    return definition;
}

/* Where program_start.S jumps. Libraries' constructors run before a program starts. */
void *next_start;

__attribute__((constructor)) static void find_next_start(void)
{
    next_start = libc_dlsym(RTLD_NEXT, "__libc_start_main");
    /* A libc that is preloaded comes before us. */
    if (!next_start)
        next_start = libc_dlsym(RTLD_DEFAULT, "__libc_start_main");
    dlerror();
}
