/* Finds where program_start.S jumps. Libraries' constructors run before a program starts. */
#include "common/base/unwrapped.h"

#include <dlfcn.h>

void *next_start;

__attribute__((constructor)) static void find_next_start(void)
{
    next_start = libc_dlsym(RTLD_NEXT, "__libc_start_main");
    /* A libc that is preloaded comes before us. */
    if (!next_start)
        next_start = libc_dlsym(RTLD_DEFAULT, "__libc_start_main");
    dlerror();
}
