/* Ways for the profiler to call a function of libc without going through its own wrapper. */
#ifndef MPIPROF_BASE_UNWRAPPED_H
#define MPIPROF_BASE_UNWRAPPED_H

#include <dlfcn.h>

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

/* Our dlsym has no version, so dlvsym() passes over it. A sanitizer that is setting itself up may
 * be the caller. */
__attribute__((no_sanitize("address", "thread", "undefined"))) static inline __typeof__(dlsym) *
find_libc_dlsym(void)
{
    static void *known;
    if (!__atomic_load_n(&known, __ATOMIC_RELAXED))
        __atomic_store_n(&known, dlvsym(RTLD_DEFAULT, "dlsym", FIRST_GLIBC), __ATOMIC_RELAXED);
    return (__typeof__(dlsym) *)__atomic_load_n(&known, __ATOMIC_RELAXED);
}

/* A macro, as RTLD_NEXT and RTLD_DEFAULT depend on which library makes the call. */
#define libc_dlsym(library, name) (find_libc_dlsym()(library, name))

/* Defines getter(), which returns a pointer to libc's function `name`. That is looked up as the
 * library is loaded, since a signal handler may call it and dlsym() is not safe there. */
#define DEFINE_LIBC_GETTER(getter, name, lookup)                                                   \
    static __typeof__(name) *getter(void)                                                          \
    {                                                                                              \
        static void *_Atomic definition;                                                           \
        if (!definition)                                                                           \
            definition = (lookup);                                                                 \
        return (__typeof__(name) *)definition;                                                     \
    }                                                                                              \
    __attribute__((constructor)) static void find_##getter(void)                                   \
    {                                                                                              \
        getter();                                                                                  \
    }

/* The first definition in the process that is not our wrapper. It may be a sanitizer's, which must
 * see our threads and handlers. Only a front library can tell, and a process may have none. */
__attribute__((weak, visibility("default"))) void *libmpiprof_unwrapped(const char *name);

/* For the core library. Defines unwrapped_NAME(). */
#define DEFINE_UNWRAPPED(name)                                                                     \
    DEFINE_LIBC_GETTER(unwrapped_##name, name,                                                     \
                       libmpiprof_unwrapped ? libmpiprof_unwrapped(#name)                          \
                                            : libc_dlsym(RTLD_DEFAULT, #name))

#endif
