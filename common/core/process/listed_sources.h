/* The one place where the core refers to the sources' code. */
#ifndef MPIPROF_CORE_PROCESS_LISTED_SOURCES_H
#define MPIPROF_CORE_PROCESS_LISTED_SOURCES_H

void listed_sources_register(void);

#endif
