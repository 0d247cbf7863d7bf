/* What libc's names mean to the program, for plug-ins that are loaded in isolation from it. */
#ifndef MPIPROF_BASE_PROGRAM_SYMBOLS_H
#define MPIPROF_BASE_PROGRAM_SYMBOLS_H

#include "common/base/compiler.h"

#include <stddef.h>

struct program_symbols {
    void *(*malloc)(size_t bytes);
    void *(*calloc)(size_t count, size_t bytes);
    void *(*realloc)(void *memory, size_t bytes);
    void (*free)(void *memory);
    void *(*aligned_alloc)(size_t alignment, size_t bytes);
    void *(*memalign)(size_t alignment, size_t bytes);
    int (*posix_memalign)(void **memory, size_t alignment, size_t bytes);
    size_t (*malloc_usable_size)(void *memory);
    char ***environment; /* a program that names `environ` has its own copy, which libc then uses */
};

extern const struct program_symbols program_symbols CORE_SYMBOL(program_symbols);

#endif
