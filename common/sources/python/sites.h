/* Places a call that Python code has made at its line. The line gets an address, which serves as a
 * site's return address: see module_set_stand_ins(). */
#ifndef MPIPROF_SOURCES_PYTHON_SITES_H
#define MPIPROF_SOURCES_PYTHON_SITES_H

#include "common/core/code/code_map.h"

/* Whether the module with that path and address makes MPI calls for Python code. It asks the
 * loader. */
bool python_makes_mpi_calls(const char *path, uintptr_t address)
    CORE_SYMBOL(python_makes_mpi_calls);

/* The same for this code's file I/O. Async-signal-safe; changes errno. */
bool python_makes_io_calls(const struct loaded_code *code);

/* For such calls. The result is never the return address, which so never becomes a known site: for
 * a call that stays at its native place, it is the byte before. They keep errno. */

/* The innermost line outside mpi4py and the standard library. */
const void *python_site_of_mpi_call(const void *return_address)
    CORE_SYMBOL(python_site_of_mpi_call);

/* The innermost line outside all installed packages. Async-signal-safe. */
uintptr_t python_site_of_io_call(uintptr_t return_address);

/* Stands for the lines of all the thread's Python frames, inside a call of MPI or of file I/O. 0 if
 * there are none or very many, or they cannot be read. Async-signal-safe; changes errno. */
uint64_t python_hash_of_callers(bool of_mpi, uint32_t site_module);

#endif
