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
