/* OMPT tells when a doacross loop's wait has ended, but not when it began. So a module's import of
 * libomp's function for that is turned to a wrapper, as the module starts its first loop. */
#ifndef MPIPROF_OMPPROF_OMPT_DOACROSS_H
#define MPIPROF_OMPPROF_OMPT_DOACROSS_H

#include "common/base/compiler.h"

/* `runtime` is its dlopen() handle, or NULL. */
void doacross_set_runtime(void *runtime);

/* For the module that holds the address. Of the loader's locks it takes none that is held while a
 * library's constructor runs, since that may be waiting for this thread. */
COLD void doacross_wrap_waits_of(const void *address);

#endif
