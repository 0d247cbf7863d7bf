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

#endif
