/* Zeroed memory for the code that runs inside the program. All return NULL when there is none. */
#ifndef MPIPROF_BASE_MEMORY_H
#define MPIPROF_BASE_MEMORY_H

#include "common/base/compiler.h"

#include <stddef.h>

enum { CACHE_LINE_BYTES = 64 };

/* Straight from the kernel, for callers that may not use malloc(). Keeps errno. */
void *memory_map(size_t bytes);

/* The same for stacks, of which only the pages that are touched are to cost anything. */
void *memory_map_stack(size_t bytes);

/* From the allocator, in whole cache lines, so that no two threads write to one. */
void *memory_own_lines(size_t bytes) CORE_SYMBOL(memory_own_lines);

/* glibc takes a thread's thread-local variables out of its stack, and a program's may be large. */
size_t memory_thread_local_bytes(void) CORE_SYMBOL(memory_thread_local_bytes);

#endif
