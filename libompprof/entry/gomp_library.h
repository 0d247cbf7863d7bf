/* Finds the library that a call of an OpenMP function would have reached without the profiler. The
 * handles are dlopen's. A runtime's is never closed, as the wrappers point into it. */
#ifndef MPIPROF_OMPPROF_ENTRY_GOMP_LIBRARY_H
#define MPIPROF_OMPPROF_ENTRY_GOMP_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

/* How many modules the process has unloaded. */
uint64_t library_unloads(void);

/* NULL if no module holds the address. */
void *library_holding(const void *address);

/* The OpenMP runtime among a module's dependencies, or NULL. */
void *library_runtime_of(void *module);

/* Not LLVM's runtime, which has the same entries, sometimes under libgomp's file name. */
bool library_is_libgomp(void *library);

#endif
