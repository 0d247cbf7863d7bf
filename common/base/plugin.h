/* The parts of the profiler that are loaded only when needed, privately, so that their libraries
 * cost other processes nothing. They are installed in mpiprof/, beside the core library. */
#ifndef MPIPROF_BASE_PLUGIN_H
#define MPIPROF_BASE_PLUGIN_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

/* The absolute path of a file, given relative to the folder of the core library. */
bool plugin_path(const char *relative, char *path, size_t size) CORE_SYMBOL(plugin_path);

/* Loads mpiprof/NAME.so for good and returns a symbol of it. On failure returns NULL and sets
 * *problem to the cause, which lasts until this thread's next call into the dynamic loader. */
void *plugin_load(const char *name, const char *symbol, const char **problem)
    CORE_SYMBOL(plugin_load);

/* The same, but the plug-in and its libraries find each other's symbols before the program's, which
 * may have other things of those names. It must link plugin_allocator.c, and not name `environ`. */
void *plugin_load_isolated(const char *name, const char *symbol, const char **problem)
    CORE_SYMBOL(plugin_load_isolated);

bool plugin_is_installed(const char *name) CORE_SYMBOL(plugin_is_installed);

/* What libc's names mean to the program, for plug-ins that are loaded in isolation from it. */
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
