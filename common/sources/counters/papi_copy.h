/* Loads a new instance of PAPI. An instance runs one event set for each thread and component, so
 * sharing one would break a program that uses PAPI itself. */
#ifndef MPIPROF_SOURCES_COUNTERS_PAPI_COPY_H
#define MPIPROF_SOURCES_COUNTERS_PAPI_COPY_H

#include <stdbool.h>

bool program_has_papi(void);

/* A handle for dlsym(), or NULL with a problem. */
void *papi_copy_load(const char **problem);

#endif
