/* What generated and handwritten wrappers share. */
#ifndef MPIPROF_BACKEND_WRAPPERS_H
#define MPIPROF_BACKEND_WRAPPERS_H

#include "libmpiprof/backend/abandoned.h"
#include "libmpiprof/backend/quick_call.h"

#include "generated/mpi_prototypes.def"

/* An address, as a function with the signature of MPI_name. */
#define TARGET(name, address) ((signature_##name *)watch_for_unwinding(address))

extern const struct wrapper_pair wrappers[FUNCTION_COUNT];

fortran_entry wrap_fortran;

#endif
