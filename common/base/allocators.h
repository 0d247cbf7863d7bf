/* Functions that allocate on behalf of their callers: containers, and well-known wrappers of
 * malloc. A heap block belongs to the line that called them. */
#ifndef MPIPROF_BASE_ALLOCATORS_H
#define MPIPROF_BASE_ALLOCATORS_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* Takes the linker's name or the programmer's, or NULL. */
bool is_allocator_name(const char *name) CORE_SYMBOL(is_allocator_name);

#endif
