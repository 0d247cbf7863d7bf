/* The libraries that every program leans on, and whose time its author cannot tune: what matters
 * is the line that called them. */
#ifndef MPIPROF_BASE_SYSTEM_LIBRARY_H
#define MPIPROF_BASE_SYSTEM_LIBRARY_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* The path of the module that the kernel maps into every process. */
#define VDSO_PATH "[vdso]"

/* The vDSO, the loader, and the C, C++, Fortran and mathematics run-time libraries. Goes by the
 * file's name. Async-signal-safe. */
bool is_system_library(const char *path) CORE_SYMBOL(is_system_library);

/* A header of the system, a compiler, or MPI's C++ bindings. `file` may be NULL. */
bool is_library_header(const char *file) CORE_SYMBOL(is_library_header);

/* By their paths: Python's executable or library; any file of an installed package; and any of the
 * standard library. Async-signal-safe. */
bool is_python_binary(const char *path) CORE_SYMBOL(is_python_binary);
bool is_python_package(const char *path) CORE_SYMBOL(is_python_package);
bool is_python_standard(const char *path) CORE_SYMBOL(is_python_standard);

/* Functions that allocate on behalf of their callers: containers, and well-known wrappers of
 * malloc. Takes the linker's name or the programmer's, or NULL. */
bool is_allocator_name(const char *name) CORE_SYMBOL(is_allocator_name);

#endif
