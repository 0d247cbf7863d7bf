/* Source files that programs include and their authors do not write. */
#ifndef MPIPROF_REPORT_SYMBOLS_LIBRARY_HEADER_H
#define MPIPROF_REPORT_SYMBOLS_LIBRARY_HEADER_H

#include <stdbool.h>

/* A header of the system, a compiler, or MPI's C++ bindings. `file` may be NULL. */
bool is_library_header(const char *file);

#endif
