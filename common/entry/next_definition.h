/* The definitions that the wrappers of libc pass their calls on to. */
#ifndef MPIPROF_ENTRY_NEXT_DEFINITION_H
#define MPIPROF_ENTRY_NEXT_DEFINITION_H

#include <dlfcn.h>

/* Defines next_NAME(), which returns that of libc's function. It is looked up as the library is
 * loaded, since a signal handler may call the wrapper and dlsym() is not safe there. */
#define DEFINE_NEXT(name)                                                                          \
    static __typeof__(name) *next_##name(void)                                                     \
    {                                                                                              \
        static void *_Atomic definition;                                                           \
        if (!definition)                                                                           \
            definition = dlsym(RTLD_NEXT, #name);                                                  \
        return (__typeof__(name) *)definition;                                                     \
    }                                                                                              \
    __attribute__((constructor)) static void find_##name(void)                                     \
    {                                                                                              \
        next_##name();                                                                             \
    }

#endif
