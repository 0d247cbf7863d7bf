/* For looking up symbols and loading plug-ins in the middle of one of the program's calls. */
#ifndef MPIPROF_ENTRY_LOADER_WORK_H
#define MPIPROF_ENTRY_LOADER_WORK_H

#include <stdint.h>

/* How often dlclose() has returned. Unlike the loader's count of unloadings, it needs no lock. */
extern _Atomic uint64_t loader_closes;

/* As alternate_stack_run(). Afterwards dlerror() has no message of ours, and still has any that the
 * program had yet to ask for. */
void loader_work_run(void (*work)(void *argument), void *argument);

#endif
