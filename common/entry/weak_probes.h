/* A program may test a weak symbol to learn whether it has MPI, MPI-4 or OpenMP. The loader answers
 * with our stub, so the answer is taken back where nothing else has the function. */
#ifndef MPIPROF_ENTRY_WEAK_PROBES_H
#define MPIPROF_ENTRY_WEAK_PROBES_H

#include "common/entry/imports.h"

/* `library` is the dlopen() handle through which the import's module was loaded, or NULL. The
 * modules that are loaded with the program need no call. */
void weak_probe_correct(const struct import *import, void *library);

#endif
