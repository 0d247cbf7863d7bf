/* Where loaded code lies. These look-ups do not take the lock that dlopen holds, so a worker may
 * use them while a library's constructor runs a parallel region. */
#ifndef MPIPROF_OMPPROF_CODE_RANGE_H
#define MPIPROF_OMPPROF_CODE_RANGE_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

/* A zeroed structure is empty. */
struct code_range {
    uintptr_t start;
    size_t bytes;
};

ALWAYS_INLINE bool range_holds(struct code_range range, const void *address)
{
    return (uintptr_t)address - range.start < range.bytes;
}

/* The readable segment of a module that holds the address; empty if there is none. */
struct code_range range_around(const void *address);

/* The loader's name for that module. It is empty for the program, and if there is none. */
const char *range_module_path(const void *address);

/* The code of the first library whose file name starts so; empty if none is loaded. */
struct code_range range_of_library(const char *name_start);

/* Whether so many bytes from an address lie in one such segment. */
bool range_is_readable(const void *address, size_t bytes);

#endif
